"""The words of controlled English, by their part in the grammar."""

import re
import unicodedata

from ...behaviour.skill_specs import skill_specs

# The verbs of each meaning. An irregular one is followed by its past forms.
VERBS = {
    "walk": "walk go/went/gone head move come/came return step",
    "stroll": "stroll amble",
    "jog": "jog hurry",
    "run": "run/ran rush dash",
    "sprint": "sprint",
    "approach": "approach",
    "enter": "enter",
    "arrive": "arrive",
    "reach": "reach",
    "touch": "touch",
    "leave": "leave/left exit",
    "vanish": "vanish disappear",
    "appear": "appear reappear",
    "follow": "follow",
    "chase": "chase pursue",
    "flee": "flee/fled escape evade avoid",
    "wander": "wander roam",
    "queue": "queue/queued/queueing",
    "wait": "wait pause",
    "stop": "stop",
    "stand": "stand/stood get/got/gotten rise/rose/risen",
    "turn": "turn",
    "face": "face",
    "look": "look glance stare",
    "watch": "watch",
    "see": "see/saw/seen notice spot",
    "hear": "hear/heard",
    "greet": "greet",
    "shake": "shake/shook/shaken",
    "say": "say/said ask reply answer",
    "tell": "tell/told",
    "shout": "shout",
    "describe": "describe",
    "pick": "pick take/took/taken grab lift",
    "carry": "carry bring/brought",
    "put": "put/put set/set place drop",
    "open": "open",
    "close": "close shut/shut",
    "smile": "smile grin",
    "frown": "frown scowl",
    "feel": "feel/felt become/became",
    "be": "",
    **{name: spec.verbs for name, spec in skill_specs().items() if spec.verbs},
}
_DOUBLING = re.compile(r"[^aeiou]*(qu)?[aeiou][^aeiouwxy]")  # as "step" does, in "stepping"

BEING = {"is", "are", "was", "were", "be", "am", "been"}
EMOTIONS = {
    "joy": "happy glad joyful joy",
    "sadness": "sad unhappy sadness",
    "anger": "angry furious anger",
    "fear": "afraid scared frightened fear",
    "surprise": "surprised astonished surprise",
    "disgust": "disgusted disgust",
    "neutral": "calm neutral",
}
_CLASSES: dict[str, dict[str, str]] = {
    "AUX": {"will": "will shall should must has have had does do did"},
    "PRONOUN": {word: word for word in ("she", "he", "they", "it", "him", "them", "there")}
    | {"everyone": "everyone everybody"},
    "DET": {"the": "the a an his their its that this"},
    "PART": {"hand": "hand arm", "hands": "hands arms", "leg": "leg foot", "head": "head"},
    "SIDE": {"left": "left", "right": "right", "both": "both"},
    "UNIT": {
        "times": "time times",
        "steps": "step steps pace paces",
        "seconds": "second seconds s sec secs",
        "minutes": "minute minutes",
        "degrees": "degree degrees °",
        "meters": "meter meters m",
    },
    "FRAME": {"frame": "frame"},
    "PREP": {
        "to": "to toward towards into onto",
        "at": "at",
        "on": "on upon",
        "in": "in inside",
        "near": "near beside",
        "from": "from",
        "with": "with",
        "by": "by through via",
        "along": "along",
        "for": "for",
    },
    "PARTICLE": {
        "up": "up",
        "down": "down",
        "around": "around round about",
        "away": "away off",
        "back": "back",
        "over": "over",
        "forward": "forward forwards ahead",
        "still": "still",
        "again": "again",
    },
    "ADVERB": {"slowly": "slowly", "quickly": "quickly fast briskly"},
    "EMOTION": EMOTIONS,
    "CONJ": {
        "after": "after",
        "before": "before",
        "while": "while whilst as during",
        "when": "when",
        "until": "until till",
    },
    "THEN": {"then": "then next afterwards afterward finally first now"},
    "MEANWHILE": {"meanwhile": "meanwhile simultaneously"},
    "AND": {"and": "and"},
}
PHRASES: dict[tuple[str, ...], tuple[str, str]] = {
    ("at", "the", "same", "time"): ("MEANWHILE", "meanwhile"),
    ("in", "the", "meantime"): ("MEANWHILE", "meanwhile"),
    ("after", "that"): ("THEN", "then"),
    ("as", "soon", "as"): ("CONJ", "when"),
    ("each", "other"): ("PRONOUN", "each other"),
    ("one", "another"): ("PRONOUN", "each other"),
    ("next", "to"): ("PREP", "near"),
    ("close", "to"): ("PREP", "near"),
    **{(verb, "to"): ("AUX", "will") for verb in ("start", "starts", "started", "begin", "begins", "began")},
}
COUNTS = {"once": 1, "twice": 2, "thrice": 3}
_UNDER_TWENTY = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
SMALL_NUMBERS = {word: number for number, word in enumerate(_UNDER_TWENTY.split())}
TENS = dict(zip(["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"], range(20, 100, 10)))
_CALLED = {
    "she": "woman girl lady mother daughter sister wife queen aunt mrs ms miss alice amy ann anna anne carol claire "
    "emily emma eve fatima grace hannah helen jane julia kate laura lisa lucy maria mary mei nancy olivia priya rose "
    "sara sarah sophie susan",
    "he": "man boy father son brother husband king uncle mr sir adam ahmed ali ben bill bob carlos dan daniel david ed "
    "frank george harry jack james jim joe john luke mark michael mike omar paul peter raj steve tim tom will",
}
USUAL_PRONOUNS = {word: pronoun for pronoun, words in _CALLED.items() for word in words.split()}
NEGATIONS = {"not", "never", "doesn't", "don't", "didn't", "won't", "isn't", "cannot", "can't", "without"}


def plain(word: str) -> str:
    """One form for each word, whatever its capitals, and whether its spelling is British or American."""
    word = unicodedata.normalize("NFKC", word).casefold().replace("’", "'")
    word = re.sub(r"(?<=\w\w\w)our(s?)$", r"or\1", word)
    word = re.sub(r"(?<=\w\w)tre(s?)$", r"ter\1", word)
    return {"grey": "gray", "kerb": "curb", "storey": "story"}.get(word, word)


def _forms(verb: str) -> list[str]:
    stem, *irregular = verb.split("/")
    if stem.endswith("y") and stem[-2] not in "aeiou":
        third, past, ongoing = stem[:-1] + "ies", stem[:-1] + "ied", stem + "ing"
    else:
        base = stem + stem[-1] if _DOUBLING.fullmatch(stem) else stem
        third = stem + ("es" if stem.endswith(("sh", "ch", "o")) else "s")
        past = base + ("d" if stem.endswith("e") else "ed")
        ongoing = (base if stem.endswith("ee") else base.removesuffix("e")) + "ing"
    return [stem, third, ongoing, *(irregular or [past])]


VERB_FORMS = {form: meaning for meaning, verbs in VERBS.items() for verb in verbs.split() for form in _forms(verb)}
WORDS = {
    word: (kind, meaning)
    for kind, meanings in _CLASSES.items()
    for meaning, words in meanings.items()
    for word in words.split()
}
