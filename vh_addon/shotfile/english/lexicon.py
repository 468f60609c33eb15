"""The words of controlled English, by their part in the grammar."""

import re
import unicodedata

VERBS = {
    "walk": "walk go head move come return step",
    "stroll": "stroll amble",
    "jog": "jog hurry",
    "run": "run rush dash",
    "sprint": "sprint",
    "approach": "approach",
    "enter": "enter",
    "arrive": "arrive",
    "reach": "reach",
    "touch": "touch",
    "leave": "leave exit",
    "vanish": "vanish disappear",
    "appear": "appear reappear",
    "follow": "follow",
    "chase": "chase pursue",
    "flee": "flee escape evade avoid",
    "wander": "wander roam",
    "queue": "queue",
    "wait": "wait pause",
    "stop": "stop",
    "stand": "stand get rise",
    "sit": "sit",
    "fall": "fall collapse",
    "jump": "jump hop",
    "turn": "turn",
    "face": "face",
    "look": "look glance stare",
    "watch": "watch",
    "see": "see notice spot",
    "hear": "hear",
    "wave": "wave",
    "greet": "greet",
    "kick": "kick",
    "point": "point",
    "nod": "nod",
    "shake": "shake",
    "clap": "clap applaud",
    "cheer": "cheer",
    "talk": "talk chat speak",
    "say": "say ask reply answer",
    "tell": "tell",
    "shout": "shout",
    "describe": "describe",
    "pick": "pick take grab lift",
    "carry": "carry bring",
    "put": "put set place drop",
    "open": "open",
    "close": "close shut",
    "smile": "smile grin",
    "frown": "frown scowl",
    "feel": "feel become",
    "perform": "perform play",
    "be": "",
}
_IRREGULAR = {
    "go": "goes went gone", "come": "came", "run": "ran", "leave": "left", "flee": "fled", "stand": "stood",
    "get": "got gotten", "rise": "rose risen", "sit": "sat", "fall": "fell fallen", "see": "saw seen", "hear": "heard",
    "shake": "shook shaken", "speak": "spoke spoken", "say": "said", "tell": "told", "take": "took taken",
    "bring": "brought", "feel": "felt", "become": "became", "queue": "queueing",
}  # fmt: skip
_DOUBLING = {"step", "jog", "run", "stop", "get", "sit", "hop", "spot", "nod", "clap", "chat", "grab", "put", "set"}
_DOUBLING |= {"drop", "shut", "grin"}
_NO_PAST = {"go", "come", "run", "leave", "flee", "stand", "get", "rise", "sit", "fall", "see", "hear", "shake"}
_NO_PAST |= {"speak", "say", "tell", "take", "bring", "feel", "become", "put", "set", "shut"}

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
SMALL_NUMBERS = dict(
    zip(
        [
            "zero",
            "one",
            "two",
            "three",
            "four",
            "five",
            "six",
            "seven",
            "eight",
            "nine",
            "ten",
            "eleven",
            "twelve",
            "thirteen",
            "fourteen",
            "fifteen",
            "sixteen",
            "seventeen",
            "eighteen",
            "nineteen",
        ],
        range(20),
    )
)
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


def _forms(stem: str) -> list[str]:
    if stem.endswith("y") and stem[-2] not in "aeiou":
        third, past, ongoing = stem[:-1] + "ies", stem[:-1] + "ied", stem + "ing"
    else:
        base = stem + stem[-1] if stem in _DOUBLING else stem
        third = stem + ("es" if stem.endswith(("sh", "ch", "o")) else "s")
        past = base + ("d" if stem.endswith("e") else "ed")
        ongoing = (base if stem.endswith("ee") else base.removesuffix("e")) + "ing"
    return [stem, third, ongoing, *([] if stem in _NO_PAST else [past]), *_IRREGULAR.get(stem, "").split()]


VERB_FORMS = {form: verb for verb, stems in VERBS.items() for stem in stems.split() for form in _forms(stem)}
WORDS = {
    word: (kind, meaning)
    for kind, meanings in _CLASSES.items()
    for meaning, words in meanings.items()
    for word in words.split()
}
