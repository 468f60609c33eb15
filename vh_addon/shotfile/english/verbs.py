"""What each verb means, given its parts. A part that its verb does not take is a mistake, never ignored."""

from collections.abc import Callable
from typing import Any

from ...behaviour.registry import entries
from ...behaviour.skill_specs import skill_specs
from .grammar import Clause, Phrase
from .references import Mentions
from .steps import Cast, Document, Misread

Action = dict[str, Document]

_SPEEDS = {"walk": None, "stroll": 0.8, "jog": 2.3, "run": 3.2, "sprint": 5.5}
_ADVERBS, _WALKING = {"slowly": 0.6, "quickly": 1.35}, 1.3
_NO_SUCH_PART = {"left head", "right head", "both head", "left hands", "right hands", "both hand", "both leg"}
_GLANCE = 1.0  # seconds


class ClausePhrases:
    """A clause's parts, each of which must be taken."""

    def __init__(self, clause: Clause, who: tuple[str, ...], mentions: Mentions, cast: Cast) -> None:
        self.verb, self.cast, self.left = clause.verb, cast, list(clause.parts)
        self._who, self._mentions = who, mentions
        self.facing: str | None = None

    def take(self, kind: str, prepositions: str = "", meanings: str = "") -> Phrase | None:
        """`prepositions` and `meanings` list what is allowed. A dash stands for no preposition."""
        for part in self.left:
            fits = part.kind == kind and (part.preposition or "-") in (prepositions or "-").split()
            said = " ".join(token.meaning for token in part.tokens)
            if fits and said not in _NO_SUCH_PART and (not meanings or part.tokens[-1].meaning in meanings.split()):
                self.left.remove(part)
                return part
        return None

    def word(self, kind: str, meanings: str = "") -> str:
        return part.tokens[0].meaning if (part := self.take(kind, "", meanings)) else ""

    def has(self, particles: str) -> bool:
        return bool(self.word("particle", particles))

    def noun(self, prepositions: str = "", needs: str = "") -> Any:
        if part := self.take("noun", prepositions):
            return self._mentions.target(part.tokens[0], self._who)
        if needs:
            self.finish()
            raise self.lacks(needs)
        return None

    def lacks(self, example: str) -> Misread:
        return Misread(self.verb.at, f"'{self.verb.text}' lacks something. Write, say, '{self.verb.text} {example}'.")

    def amount(self, unit: str, prepositions: str = "- for") -> float | None:
        part = self.take("amount", prepositions, f"{unit} minutes" if unit == "seconds" else unit)
        return None if part is None else measure(part)

    def side(self, parts: str = "", prepositions: str = "- with") -> str | None:
        """Which hand or leg, or with no `parts` which way."""
        part = self.take("body", prepositions, f"{parts} left right" if parts else "left right")
        if part is None:
            return None
        return (
            "both"
            if part.tokens[-1].meaning == "hands"
            else part.tokens[0].meaning
            if part.tokens[0].kind == "SIDE"
            else None
        )

    def speed(self, usual: float | None = None) -> float | None:
        adverb = self.word("adverb")
        return round((usual or _WALKING) * _ADVERBS[adverb], 2) if adverb else usual

    def finish(self) -> None:
        if self.left:
            text, verb = self.left[0].text, self.verb.text
            raise Misread(self.left[0].first.at, f"'{text[:60]}' means nothing with '{verb}'. Remove it, or reword it.")


def measure(part: Phrase) -> float:
    number, unit = part.tokens
    value = float(number.meaning) * (60 if unit.meaning == "minutes" else 1)
    if unit.meaning in ("times", "steps") and (value < 1 or value != int(value)):
        raise Misread(number.at, f"'{part.text}' is not a whole number from 1. Write, say, '3 {unit.meaning}'.")
    return int(value) if value == int(value) else value


def _doing(verb: str, value: Document = None, **more: Document) -> Action:
    return {verb: value, **{key.rstrip("_"): each for key, each in more.items() if each is not None}}


def _travel(say: ClausePhrases) -> list[Action]:
    verb = say.verb.meaning
    speed = say.speed(_SPEEDS[verb])
    if (away := say.has("away")) or (any(part.preposition == "from" for part in say.left) and len(say.left) == 1):
        threat = say.noun("from", "away from the dog" if away else "")
        return [_doing("flee", threat, sensed=False, speed=speed, for_=say.amount("seconds"))]
    if say.has("around"):
        return [_doing("wander", say.noun("- in"), speed=speed, for_=say.amount("seconds"))]
    if path := say.noun("along"):
        return [_doing("follow_path", path, speed=speed, for_=say.amount("seconds"))]
    if other := say.noun("with near"):
        return [_doing("offset_pursuit", other, speed=speed, for_=say.amount("seconds"))]
    say.has("back over up down")
    stops = [say.noun("from"), say.noun("by")] if any(part.preposition in ("to", "in") for part in say.left) else []
    if goal := say.noun("to in"):
        passed = [_doing("go_to", stop, through=True, speed=speed) for stop in stops if stop]
        return [*passed, _doing("go_to", goal, speed=speed)]
    steps, metres, seconds = say.amount("steps"), say.amount("meters"), say.amount("seconds")
    ahead, skill = say.has("forward"), "run" if verb in ("jog", "run", "sprint") else "walk"
    if seconds is not None:
        return [_doing("play", skill, seconds=seconds, speed=speed)]
    if steps is None and metres is None and not ahead and say.left:
        say.finish()
    return [_doing(skill, steps, metres=metres, speed=speed if speed != _SPEEDS[skill] else None)]


def _approach(say: ClausePhrases) -> list[Action]:
    return [_doing("go_to", say.noun("- at in", "the hall"), speed=say.speed())]


def _leave(say: ClausePhrases) -> list[Action]:
    way_out = say.noun("by")
    return [*([_doing("go_to", way_out, through=True, speed=say.speed())] if way_out else []), _doing("leave")]


def _follow(say: ClausePhrases) -> list[Action]:
    target = say.noun("", "the guide")
    verb = "follow_path" if say.cast.places.get(target) == "path" else "follow"
    return [_doing(verb, target, speed=say.speed(), for_=say.amount("seconds"))]


def _chase(say: ClausePhrases) -> list[Action]:
    return [_doing("pursue", say.noun("", "the thief"), speed=say.speed(_SPEEDS["run"]), for_=say.amount("seconds"))]


def _flee(say: ClausePhrases) -> list[Action]:
    threat, speed = say.noun("- from", "from the dog"), say.speed(_SPEEDS["run"])
    return [_doing("evade", threat, sensed=False, speed=speed, for_=say.amount("seconds"))]


def _wander(say: ClausePhrases) -> list[Action]:
    say.has("around")
    return [_doing("wander", say.noun("- in by"), speed=say.speed(), for_=say.amount("seconds"))]


def _queue(say: ClausePhrases) -> list[Action]:
    say.has("up")
    return [_doing("queue", say.noun("at in along", "at the counter"))]


def _wait(say: ClausePhrases) -> list[Action]:
    say.has("still")
    place, other = say.noun("at in near by on"), say.noun("for")
    wait = _doing("wait", say.amount("seconds"), until={"near": other} if other else None)
    return [*([_doing("go_to", place)] if place else []), wait]


def _stand(say: ClausePhrases) -> list[Action]:
    return [_doing("stand_up")] if say.has("up") or say.verb.text.lower().startswith(("ris", "ros")) else _wait(say)


def _sit(say: ClausePhrases) -> list[Action]:
    say.has("down")
    upon = say.noun("on in")
    seat, seconds = upon or say.noun("at"), say.amount("seconds")
    is_object = upon in (*say.cast.objects, *say.cast.from_scene, *say.cast.kinds)
    if seat and say.cast.places.get(seat) != "marks" and not is_object:
        sitting = [_doing("go_to", seat), _doing("sit_down")]
    else:
        sitting = [_doing("sit_down", on=seat)]
    return [*sitting, *([] if seconds is None else [_doing("wait", seconds)])]


def _fall(say: ClausePhrases) -> list[Action]:
    say.has("down over")
    return [_doing("fall")]


def _turn(say: ClausePhrases) -> list[Action]:
    if say.take("body", "", "head"):
        if target := say.noun("to at"):
            return [_doing("look_at", target, seconds=say.amount("seconds"))]
        return _turn_head(say)
    if target := say.noun("to"):
        return [_doing("face", target)]
    side, angle = say.side("", "- to"), say.amount("degrees", "- by")
    if say.has("around back"):
        angle = angle or 180
    if side is None and angle is None:
        say.finish()
        raise say.lacks("left")
    return [_doing(f"turn_{side or 'left'}", angle)]


def _turn_head(say: ClausePhrases) -> list[Action]:
    side = say.side("", "- to") or "left"
    return [_doing("turn_head", side, angle=say.amount("degrees", "- by"), times=say.amount("times"))]


def _look(say: ClausePhrases) -> list[Action]:
    if say.has("around"):
        return [_doing("look_around", say.amount("times"))]
    if any(part.kind == "emotion" for part in say.left):
        return _feel(say)
    if any(part.kind == "body" for part in say.left):
        return _turn_head(say)
    return [_doing("look_at", say.noun("at to", "at the painting"), seconds=say.amount("seconds"))]


def _watch(say: ClausePhrases) -> list[Action]:
    target, seconds = say.noun("", "the guide"), say.amount("seconds")
    return [_doing("look_at", target, seconds=seconds or (_GLANCE if say.verb.meaning == "see" else None))]


def _wave(say: ClausePhrases) -> list[Action]:
    say.facing = say.noun("", "the guide") if say.verb.meaning == "greet" else say.noun("at to")
    say.has("back")
    hand, seconds = say.side("hand hands"), say.amount("seconds")
    return [_doing("wave", hand or "right", times=say.amount("times") or (seconds and 1000), for_=seconds)]


def _skill(say: ClausePhrases) -> list[Action]:
    """Serve a skill whose verb has no sense of its own. Its entry's parameters tell which parts it takes."""
    spec = skill_specs()[say.verb.meaning]
    parameters = entries("operation")[spec.name].parameters
    if spec.noun:
        say.take("body", "", spec.noun)
    given: dict[str, Document] = {"hand": say.side("hand hands")} if "hand" in parameters else {}
    if "target" in parameters:
        given["target"] = say.noun("at to", "at the painting")
    else:
        say.facing = say.noun("at to for")
    seconds = say.amount("seconds")
    if "times" in parameters:
        given["times"] = say.amount("times") or (seconds and 1000)
    given["seconds" if "seconds" in parameters else "for"] = seconds
    return [_doing(spec.name, given.pop(next(iter(parameters), ""), None), **given)]


def _shake(say: ClausePhrases) -> list[Action]:
    if say.take("body", "", "head"):
        say.facing = say.noun("at")
        return [_doing("shake_head", say.amount("times"))]
    if not say.take("body", "", "hands"):
        raise say.lacks("hands with the guide")
    return [_doing("shake_hands", say.noun("with") or "each other")]


def _point(say: ClausePhrases) -> list[Action]:
    hand = say.side("hand")
    return [_doing("point", say.noun("at to", "at the painting"), hand=hand, seconds=say.amount("seconds"))]


def _talk(say: ClausePhrases) -> list[Action]:
    say.facing = say.noun("to with")
    return [_doing("talk", say.amount("seconds"))]


def _say(say: ClausePhrases) -> list[Action]:
    say.facing, words = say.noun("- to at"), say.word("quote")
    if not words and say.verb.meaning == "shout":
        return [_doing("shout", say.amount("seconds"))]
    if not words:
        say.finish()
        raise say.lacks('"Hello"')
    return [_doing("say", words)]


def _describe(say: ClausePhrases) -> list[Action]:
    target, say.facing = say.noun("", "the painting"), say.noun("to")
    return [_doing("describe", target)]


def _pick_up(say: ClausePhrases) -> list[Action]:
    if say.verb.text.lower().startswith(("tak", "took")) and (steps := say.amount("steps", "-")):
        say.has("forward")
        return [_doing("walk", steps)]
    say.has("up")
    taking = _doing("pick_up", say.noun("", "the ball"), hand=say.side("hand", "with in"))
    goal = say.noun("to", "the ball to the hall" if say.verb.meaning == "carry" else "")
    return [taking, *([_doing("go_to", goal)] if goal else [])]


def _put_down(say: ClausePhrases) -> list[Action]:
    say.has("down back")
    say.noun()  # what one holds
    return [_doing("put_down", say.noun("on in at to near"))]


def _reach(say: ClausePhrases) -> list[Action]:
    if say.verb.meaning == "reach" and not any(part.preposition for part in say.left):
        return _approach(say)
    return [_doing("reach", say.noun("- for to", "the handle"), hand=say.side("hand", "with"))]


def _feel(say: ClausePhrases) -> list[Action]:
    emotion = {"smile": "joy", "frown": "anger"}.get(say.verb.meaning) or say.word("emotion")
    if not emotion:
        say.finish()
        raise say.lacks("happy")
    say.facing = say.noun("at")
    return [_doing("express", emotion, seconds=say.amount("seconds"))]


def _perform(say: ClausePhrases) -> list[Action]:
    name = say.noun("", "the bow")
    if name not in (*say.cast.skills, *say.cast.clips):
        raise Misread(say.verb.at, f"'{name}' is no skill or clip. Add it to `skills`, or to a character's `clips`.")
    if name in say.cast.skills:
        return [_doing("perform", name, times=say.amount("times"))]
    return [_doing("play", name, times=say.amount("times"), seconds=say.amount("seconds"))]


def _unspoken(say: ClausePhrases) -> list[Action]:
    raise Misread(say.verb.at, f"'{say.verb.text}' is not something to do. Put 'when' or 'until' before it.")


_SENSES: dict[str, Callable[[ClausePhrases], list[Action]]] = {
    **dict.fromkeys(_SPEEDS, _travel),
    **dict.fromkeys(("approach", "enter", "arrive"), _approach),
    **dict.fromkeys(("leave", "vanish"), _leave),
    **dict.fromkeys(("wait", "stop"), _wait),
    **dict.fromkeys(("watch", "see"), _watch),
    **dict.fromkeys(("wave", "greet"), _wave),
    **dict.fromkeys(("say", "tell", "shout"), _say),
    **dict.fromkeys(("pick", "carry"), _pick_up),
    **dict.fromkeys(("reach", "touch"), _reach),
    **dict.fromkeys(("smile", "frown", "feel", "be"), _feel),
    **dict.fromkeys(("open", "close", "face"), lambda say: [_doing(say.verb.meaning, say.noun("", "the door"))]),
    "appear": lambda say: [_doing("appear", say.noun("at in on"))],
    "jump": lambda say: [_doing("jump", say.amount("times") or say.amount("steps"))],
    "kick": lambda say: [_doing("kick", say.side("leg") or "right", times=say.amount("times"))],
    "follow": _follow,
    "chase": _chase,
    "flee": _flee,
    "wander": _wander,
    "queue": _queue,
    "stand": _stand,
    "sit_down": _sit,
    "fall": _fall,
    "turn": _turn,
    "look": _look,
    "shake": _shake,
    "point": _point,
    "talk": _talk,
    "describe": _describe,
    "put": _put_down,
    "perform": _perform,
    "hear": _unspoken,
}


def actions_of(say: ClausePhrases) -> list[Action]:
    say.has("again")
    actions = _SENSES.get(say.verb.meaning, _skill)(say)
    say.finish()
    return actions


def condition_of(say: ClausePhrases) -> Document:
    """What a clause after "when" or "until" tests, or None if it tells of something done."""
    verb = say.verb.meaning
    if verb in ("see", "hear", "touch"):
        test = {{"see": "sees", "hear": "hears", "touch": "touches"}[verb]: say.noun("", "the guide")}
    elif verb in ("be", "reach", "arrive", "enter") and any(part.kind == "noun" for part in say.left):
        beside = any(part.preposition == "near" for part in say.left)
        target = say.noun("- at in on near", "at the door")
        test = {"inside" if target in say.cast.places and not beside else "near": target}
    else:
        return None
    say.finish()
    return test
