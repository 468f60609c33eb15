"""What each verb means, given its parts. A part that its verb does not take is a mistake, never ignored."""

from collections.abc import Callable
from typing import Any

from ...behaviour.registry import entries
from ...behaviour.skill_specs import skill_specs
from .grammar import Clause, Phrase
from .references import EACH_OTHER, Mentions
from .steps import Document, Misread, ScriptNames

Action = dict[str, Document]

_SPEEDS = {"walk": None, "stroll": 0.8, "jog": 2.3, "run": 3.2, "sprint": 5.5}
_ADVERBS, _WALKING = {"slowly": 0.6, "quickly": 1.35}, 1.3
_NO_SUCH_PART = {"left head", "right head", "both head", "left hands", "right hands", "both hand", "both leg"}
_GLANCE = 1.0  # seconds


class ClausePhrases:
    """A clause's parts, each of which must be taken."""

    def __init__(self, clause: Clause, who: tuple[str, ...], mentions: Mentions, names: ScriptNames) -> None:
        self.verb, self.names, self.left = clause.verb, names, list(clause.parts)
        self._who, self._mentions = who, mentions
        self.facing: str | None = None

    def take(self, kind: str, prepositions: str = "", meanings: str = "") -> Phrase | None:
        """Take the first part that fits. `prepositions` and `meanings` list what is allowed; a dash is none."""
        for part in self.left:
            fits = part.kind == kind and (part.preposition or "-") in (prepositions or "-").split()
            named = " ".join(token.meaning for token in part.tokens)
            if fits and named not in _NO_SUCH_PART and (not meanings or part.tokens[-1].meaning in meanings.split()):
                self.left.remove(part)
                return part
        return None

    def word(self, kind: str, meanings: str = "") -> str:
        return part.tokens[0].meaning if (part := self.take(kind, "", meanings)) else ""

    def has(self, particles: str) -> bool:
        return bool(self.word("particle", particles))

    def holds(self, kind: str = "", prepositions: str = "") -> bool:
        """Whether a part of this kind, or with one of these prepositions, is left to take."""
        return any(part.kind == kind or part.preposition in prepositions.split() for part in self.left)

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
        if not (part := self.take("body", prepositions, f"{parts} left right")):
            return None
        if part.tokens[-1].meaning == "hands":
            return "both"
        return part.tokens[0].meaning if part.tokens[0].kind == "SIDE" else None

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


def _steer(clause: ClausePhrases, verb: str, target: Document, speed: float | None, **more: Document) -> list[Action]:
    return [_doing(verb, target, **more, speed=speed, for_=clause.amount("seconds"))]


def _travel(clause: ClausePhrases) -> list[Action]:
    verb = clause.verb.meaning
    speed = clause.speed(_SPEEDS[verb])
    if (away := clause.has("away")) or (clause.holds(prepositions="from") and len(clause.left) == 1):
        return _steer(clause, "flee", clause.noun("from", "away from the dog" if away else ""), speed, sensed=False)
    if clause.has("around"):
        return _steer(clause, "wander", clause.noun("- in"), speed)
    if path := clause.noun("along"):
        return _steer(clause, "follow_path", path, speed)
    if other := clause.noun("with near"):
        return _steer(clause, "offset_pursuit", other, speed)
    clause.has("back over up down")
    stops = [clause.noun("from"), clause.noun("by")] if clause.holds(prepositions="to in") else []
    if goal := clause.noun("to in"):
        passed = [_doing("go_to", stop, through=True, speed=speed) for stop in stops if stop]
        return [*passed, _doing("go_to", goal, speed=speed)]
    steps, metres, seconds = clause.amount("steps"), clause.amount("meters"), clause.amount("seconds")
    clause.has("forward")
    skill = "run" if verb in ("jog", "run", "sprint") else "walk"
    if seconds is not None:
        return [_doing("play", skill, seconds=seconds, speed=speed)]
    return [_doing(skill, steps, metres=metres, speed=speed if speed != _SPEEDS[skill] else None)]


def _approach(clause: ClausePhrases) -> list[Action]:
    return [_doing("go_to", clause.noun("- at in", "the hall"), speed=clause.speed())]


def _leave(clause: ClausePhrases) -> list[Action]:
    way_out = clause.noun("by")
    return [*([_doing("go_to", way_out, through=True, speed=clause.speed())] if way_out else []), _doing("leave")]


def _follow(clause: ClausePhrases) -> list[Action]:
    target = clause.noun("", "the guide")
    verb = "follow_path" if clause.names.places.get(target) == "path" else "follow"
    return _steer(clause, verb, target, clause.speed())


def _flee(clause: ClausePhrases) -> list[Action]:
    return _steer(clause, "evade", clause.noun("- from", "from the dog"), clause.speed(_SPEEDS["run"]), sensed=False)


def _wander(clause: ClausePhrases) -> list[Action]:
    clause.has("around")
    return _steer(clause, "wander", clause.noun("- in by"), clause.speed())


def _queue(clause: ClausePhrases) -> list[Action]:
    clause.has("up")
    return [_doing("queue", clause.noun("at in along", "at the counter"))]


def _wait(clause: ClausePhrases) -> list[Action]:
    clause.has("still")
    place, other = clause.noun("at in near by on"), clause.noun("for")
    wait = _doing("wait", clause.amount("seconds"), until={"near": other} if other else None)
    return [*([_doing("go_to", place)] if place else []), wait]


def _stand(clause: ClausePhrases) -> list[Action]:
    rises = clause.has("up") or clause.verb.text.lower().startswith(("ris", "ros"))
    return [_doing("stand_up")] if rises else _wait(clause)


def _sit(clause: ClausePhrases) -> list[Action]:
    clause.has("down")
    upon = clause.noun("on in")
    seat, seconds = upon or clause.noun("at"), clause.amount("seconds")
    is_object = upon in (*clause.names.objects, *clause.names.from_scene, *clause.names.kinds)
    if seat and clause.names.places.get(seat) != "marks" and not is_object:
        sitting = [_doing("go_to", seat), _doing("sit_down")]
    else:
        sitting = [_doing("sit_down", on=seat)]
    return [*sitting, *([] if seconds is None else [_doing("wait", seconds)])]


def _fall(clause: ClausePhrases) -> list[Action]:
    clause.has("down over")
    return [_doing("fall")]


def _turn(clause: ClausePhrases) -> list[Action]:
    if clause.take("body", "", "head"):
        if target := clause.noun("to at"):
            return [_doing("look_at", target, seconds=clause.amount("seconds"))]
        return _turn_head(clause)
    if target := clause.noun("to"):
        return [_doing("face", target)]
    side, angle = clause.side("", "- to"), clause.amount("degrees", "- by")
    if clause.has("around back"):
        angle = angle or 180
    if side is None and angle is None:
        clause.finish()
        raise clause.lacks("left")
    return [_doing(f"turn_{side or 'left'}", angle)]


def _turn_head(clause: ClausePhrases) -> list[Action]:
    side = clause.side("", "- to") or "left"
    return [_doing("turn_head", side, angle=clause.amount("degrees", "- by"), times=clause.amount("times"))]


def _look(clause: ClausePhrases) -> list[Action]:
    if clause.has("around"):
        return [_doing("look_around", clause.amount("times"))]
    if clause.holds("emotion"):
        return _feel(clause)
    if clause.holds("body"):
        return _turn_head(clause)
    return [_doing("look_at", clause.noun("at to", "at the painting"), seconds=clause.amount("seconds"))]


def _watch(clause: ClausePhrases) -> list[Action]:
    target, seconds = clause.noun("", "the guide"), clause.amount("seconds")
    return [_doing("look_at", target, seconds=seconds or (_GLANCE if clause.verb.meaning == "see" else None))]


def _wave(clause: ClausePhrases) -> list[Action]:
    clause.facing = clause.noun("", "the guide") if clause.verb.meaning == "greet" else clause.noun("at to")
    clause.has("back")
    hand, seconds = clause.side("hand hands"), clause.amount("seconds")
    return [_doing("wave", hand, times=clause.amount("times") or (seconds and 1000), for_=seconds)]


def _skill(clause: ClausePhrases) -> list[Action]:
    """Serve a skill whose verb has no reader of its own. Its entry's parameters tell which parts it takes."""
    spec = skill_specs()[clause.verb.meaning]
    parameters = entries("operation")[spec.name].parameters
    if spec.noun:
        clause.take("body", "", spec.noun)
    given: dict[str, Document] = {"hand": clause.side("hand hands")} if "hand" in parameters else {}
    if "target" in parameters:
        given["target"] = clause.noun("at to", "at the painting")
    else:
        clause.facing = clause.noun("at to for")
    seconds = clause.amount("seconds")
    if "times" in parameters:
        given["times"] = clause.amount("times") or (seconds and 1000)
    given["seconds" if "seconds" in parameters else "for"] = seconds
    return [_doing(spec.name, given.pop(next(iter(parameters), ""), None), **given)]


def _shake(clause: ClausePhrases) -> list[Action]:
    if clause.take("body", "", "head"):
        clause.facing = clause.noun("at")
        return [_doing("shake_head", clause.amount("times"))]
    if not clause.take("body", "", "hands"):
        raise clause.lacks("hands with the guide")
    return [_doing("shake_hands", clause.noun("with") or EACH_OTHER)]


def _point(clause: ClausePhrases) -> list[Action]:
    hand = clause.side("hand")
    return [_doing("point", clause.noun("at to", "at the painting"), hand=hand, seconds=clause.amount("seconds"))]


def _talk(clause: ClausePhrases) -> list[Action]:
    clause.facing = clause.noun("to with")
    return [_doing("talk", clause.amount("seconds"))]


def _say(clause: ClausePhrases) -> list[Action]:
    clause.facing, words = clause.noun("- to at"), clause.word("quote")
    if not words and clause.verb.meaning == "shout":
        return [_doing("shout", clause.amount("seconds"))]
    if not words:
        clause.finish()
        raise clause.lacks('"Hello"')
    return [_doing("say", words)]


def _describe(clause: ClausePhrases) -> list[Action]:
    target, clause.facing = clause.noun("", "the painting"), clause.noun("to")
    return [_doing("describe", target)]


def _pick_up(clause: ClausePhrases) -> list[Action]:
    if clause.verb.text.lower().startswith(("tak", "took")) and (steps := clause.amount("steps", "-")):
        clause.has("forward")
        return [_doing("walk", steps)]
    clause.has("up")
    taking = _doing("pick_up", clause.noun("", "the ball"), hand=clause.side("hand", "with in"))
    goal = clause.noun("to", "the ball to the hall" if clause.verb.meaning == "carry" else "")
    return [taking, *([_doing("go_to", goal)] if goal else [])]


def _put_down(clause: ClausePhrases) -> list[Action]:
    clause.has("down back")
    clause.noun()  # what one holds
    return [_doing("put_down", clause.noun("on in at to near"))]


def _reach(clause: ClausePhrases) -> list[Action]:
    if clause.verb.meaning == "reach" and not any(part.preposition for part in clause.left):
        return _approach(clause)
    return [_doing("reach", clause.noun("- for to", "the handle"), hand=clause.side("hand", "with"))]


def _feel(clause: ClausePhrases) -> list[Action]:
    emotion = {"smile": "joy", "frown": "anger"}.get(clause.verb.meaning) or clause.word("emotion")
    if not emotion:
        clause.finish()
        raise clause.lacks("happy")
    clause.facing = clause.noun("at")
    return [_doing("express", emotion, seconds=clause.amount("seconds"))]


def _perform(clause: ClausePhrases) -> list[Action]:
    name = clause.noun("", "the bow")
    if name not in (*clause.names.skills, *clause.names.clips):
        raise Misread(clause.verb.at, f"'{name}' is no skill or clip. Add it to `skills`, or to a character's `clips`.")
    if name in clause.names.skills:
        return [_doing("perform", name, times=clause.amount("times"))]
    return [_doing("play", name, times=clause.amount("times"), seconds=clause.amount("seconds"))]


def _with_object(clause: ClausePhrases) -> list[Action]:
    return [_doing(clause.verb.meaning, clause.noun("", "the door"))]


def _unspoken(clause: ClausePhrases) -> list[Action]:
    raise Misread(clause.verb.at, f"'{clause.verb.text}' is not something to do. Put 'when' or 'until' before it.")


_READERS: dict[str, Callable[[ClausePhrases], list[Action]]] = {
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
    **dict.fromkeys(("open", "close", "face"), _with_object),
    "appear": lambda clause: [_doing("appear", clause.noun("at in on"))],
    "jump": lambda clause: [_doing("jump", clause.amount("times") or clause.amount("steps"))],
    "kick": lambda clause: [_doing("kick", clause.side("leg"), times=clause.amount("times"))],
    "follow": _follow,
    "chase": lambda clause: _steer(clause, "pursue", clause.noun("", "the thief"), clause.speed(_SPEEDS["run"])),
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


def actions_of(clause: ClausePhrases) -> list[Action]:
    clause.has("again")
    actions = _READERS.get(clause.verb.meaning, _skill)(clause)
    clause.finish()
    return actions


def condition_of(clause: ClausePhrases) -> Document:
    """What a clause after "when" or "until" tests, or None if it tells of something done."""
    verb = clause.verb.meaning
    if verb in ("see", "hear", "touch"):
        test = {{"see": "sees", "hear": "hears", "touch": "touches"}[verb]: clause.noun("", "the guide")}
    elif verb in ("be", "reach", "arrive", "enter") and clause.holds("noun"):
        beside = clause.holds(prepositions="near")
        target = clause.noun("- at in on near", "at the door")
        test = {"inside" if target in clause.names.places and not beside else "near": target}
    else:
        return None
    clause.finish()
    return test
