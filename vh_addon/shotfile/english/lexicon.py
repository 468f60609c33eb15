"""The words of controlled English, by their part in the grammar."""

import re
import unicodedata

from ...behaviour.skill_specs import skill_specs


def _meanings(text: str) -> dict[str, str]:
    """Read sets of synonyms, with commas between them. The first word of each set names its meaning."""
    return {words.split()[0].split("/")[0]: words for words in text.split(", ")}


# An irregular verb is followed by its past forms.
_GOING = _meanings(
    "walk go/went/gone head move come/came return step, stroll amble, jog hurry, run/ran rush dash, sprint, approach, "
    "enter, arrive, leave/left exit, vanish disappear, appear reappear, follow, chase pursue, "
    "flee/fled escape evade avoid, wander roam"
)
_STAYING = _meanings("queue/queued/queueing, wait pause, stop, stand/stood get/got/gotten rise/rose/risen, turn, face")
_SENSING = _meanings("look glance stare, watch, see/saw/seen notice spot, hear/heard")
_SPEAKING = _meanings("greet, say/said ask reply answer, tell/told, shout, describe")
_HANDLING = _meanings(
    "reach, touch, shake/shook/shaken, pick take/took/taken grab lift, carry bring/brought, "
    "put/put set/set place drop, open, close shut/shut"
)
_FEELING = _meanings("smile grin, frown scowl, feel/felt become/became")
_SKILLS = {name: spec.verbs for name, spec in skill_specs().items() if spec.verbs}
VERBS = _GOING | _STAYING | _SENSING | _SPEAKING | _HANDLING | _FEELING | _SKILLS
_DOUBLING = re.compile(r"[^aeiou]*(qu)?[aeiou][^aeiouwxy]")  # as "step" does, in "stepping"

BEING = {"is", "are", "was", "were", "be", "am", "been"}
_CLASSES = {
    "AUX": "will shall should must has have had does do did",
    "PRONOUN": "she, he, they, it, him, them, there, everyone everybody",
    "DET": "the a an his their its that this",
    "PART": "hand arm, hands arms, leg foot, head",
    "SIDE": "left, right, both",
    "UNIT": "times time, steps step pace paces, seconds second s sec secs, minutes minute, degrees degree °, "
    "meters meter m",
    "FRAME": "frame",
    "PREP": "to toward towards into onto, at, on upon, in inside, near beside, from, with, by through via, along, for",
    "PARTICLE": "up, down, around round about, away off, back, over, forward forwards ahead, still, again",
    "ADVERB": "slowly, quickly fast briskly",
    "EMOTION": "joy happy glad joyful, sadness sad unhappy, anger angry furious, fear afraid scared frightened, "
    "surprise surprised astonished, disgust disgusted, neutral calm",
    "CONJ": "after, before, while whilst as during, when, until till",
    "THEN": "then next afterwards afterward finally first now",
    "MEANWHILE": "meanwhile simultaneously",
    "AND": "and",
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
    for kind, text in _CLASSES.items()
    for meaning, words in _meanings(text).items()
    for word in words.split()
}
