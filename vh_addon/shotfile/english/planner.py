"""Steps become one operation for each group, with what was left unsaid: approaches, turns, standing up and waiting.

An operation's key "" holds the origin of the step that it came from.
"""

from collections import defaultdict
from typing import Any

from yaml import ScalarNode

from ...behaviour.skill_specs import skill_specs
from ...take.records import BODY, LEGS, POSTURE
from .steps import Document, ScriptNames, Step

_ENDLESS = {"wander", "follow", "flee", "evade", "pursue", "seek", "flock", "offset_pursuit", "huddle", "wait"}
_MOVING = (_ENDLESS - {"wait"}) | {"go_to", "arrive", "walk", "run", "follow_path", "queue", "formation"}
_ON_FOOT = _MOVING | {"face", "turn_left", "turn_right", "open", "close", "pick_up", "put_down", "shake_hands"}
_UP_CLOSE = {"talk"}
_PAUSE, _A_WHILE = 2, 8  # seconds for what was given no end
_FROM_PEOPLE, _FROM_OBJECTS = 1.1, 0.7  # metres at which one stops
_CAUGHT = 1.0


def _takes(step: Step, part: str) -> bool:
    """Whether it is a skill that takes this part of the body."""
    return step.verb in skill_specs() and part in skill_specs()[step.verb].parts


class Plan:
    def __init__(self, steps: list[Step], names: ScriptNames, prefix: str) -> None:
        self._steps, self._names, self._prefix = {step.name: step for step in steps}, names, prefix
        self._bodies = {name.casefold() for name in (*names.objects, *names.from_scene, *names.kinds, *names.groups)}
        self._places = {name.casefold() for name in names.places}
        self.added: defaultdict[str, dict[str, None]] = defaultdict(dict)  # by step: what was left unsaid
        self._children: defaultdict[str | None, list[Step]] = defaultdict(list)
        for step in steps:
            self._children[step.during].append(step)
        self._awaited: set[str] = set()
        self._down = False
        groups = list(dict.fromkeys(group for step in steps for group in step.who))
        for _ in range(2):  # the first pass finds which cues are waited for
            self.operations = {group: self._part_of(group) for group in groups}

    def _subtree(self, step: Step) -> list[Step]:
        return [step, *(each for child in self._children[step.name] for each in self._subtree(child))]

    def _is_endless(self, step: Step) -> bool:
        has_seconds = step.verb == "wait" and step.action["wait"] is not None
        timed = has_seconds or step.action.keys() & {"for", "until", "while"}
        return step.verb in _ENDLESS and not timed and not step.until

    def _cued(self, step: Step, moment: str) -> list[Document]:
        self._awaited.add(cue := f"{self._prefix}{step.name} {moment}")
        return [{"cued": cue, "by": group} for group in step.who]

    def _cue(self, step: Step, moment: str) -> list[Document]:
        cue = f"{self._prefix}{step.name} {moment}"
        return [{"cue": cue}] if cue in self._awaited else []

    def _part_of(self, group: str) -> list[Document]:
        """A step that is during no other is a root. Roots follow each other, whoever is in them."""
        roots, part, self._down = self._children[None], list[Document](), False
        mine = [n for n, root in enumerate(roots) if any(group in step.who for step in self._subtree(root))]
        for number, following in zip(mine, [*mine[1:], None]):
            root, gate = roots[number], self._gate(roots[:number], group)
            part += _waiting(gate, None)
            # What has no end of its own lasts until its people are next needed.
            ending = None if following is None else self._gate(roots[:following], group)
            part += self._tree(root, group, ending)
        return part

    def _gate(self, earlier: list[Step], group: str) -> list[Document]:
        """What must hold before the root after these can start."""
        for root in reversed(earlier):
            if subtree := [step for step in self._subtree(root) if not self._lingers(step)]:
                # A group does not wait for its own members: each goes on as it is ready.
                return [test for step in subtree if step.who != (group,) for test in self._cued(step, "ends")]
        return []

    def _lingers(self, step: Step) -> bool:
        """Whether later roots start without waiting for it."""
        if step.during:
            return self._is_endless(step) and self._lingers(self._steps[step.during])
        return self._is_endless(step) and not self._is_timed_out(step)

    def _is_timed_out(self, root: Step) -> bool:
        """An endless step gets a length of its own if nobody else does anything before its people go on."""
        roots = self._children[None]
        following = roots[roots.index(root) + 1 :][:1]
        pauses = root.verb == "wait" and not self._children[root.name]
        return bool(following) and (pauses or bool(set(root.who) & set(following[0].who)))

    def _tree(self, step: Step, group: str, ending: list[Document] | None) -> list[Document]:
        sequences: dict[tuple[str, ...], list[Document]] = {}
        own = self._own(step, group, ending) if group in step.who else []
        waits = bool(step.after or step.during)
        for child in self._children[step.name]:
            if any(group in each.who for each in self._subtree(child)):
                if child.who not in sequences:
                    sequences[child.who] = _waiting(self._cued(step, "begins"), step.origin) if waits else []
                sequences[child.who] += self._tree(child, group, ending)
        branches = [branch for branch in (own, *sequences.values()) if branch]
        return branches[0] if len(branches) == 1 else [{"together": branches}]

    def _own(self, step: Step, group: str, ending: list[Document] | None) -> list[Document]:
        before: list[Document] = []
        for test in step.after:
            if isinstance(test, str):
                other = self._steps[test]
                if other.who != (group,) or step.during:
                    before += _waiting(self._cued(other, "ends"), step.origin)
            elif isinstance(test, dict) and "steps" in test:  # a walk may end before so many
                before += _waiting([{"or": [test, {"held": {"speed": "zero"}, "seconds": 2}]}], step.origin)
            else:
                before += _waiting([test], step.origin)
        *preparation, action = self._filled_in(step)
        limit = self._cued(self._steps[step.until], "ends") if step.until else None
        if self._is_endless(step):
            if step.during and not self._lingers(step):
                limit = self._cued(self._steps[step.during], "ends")
            elif not step.during and self._is_timed_out(step):
                action = self._timed_out(step, action)
            elif ending:
                limit = ending
        if limit:
            action = {"do": action, "until": limit} if "until" in action else {**action, "until": limit}
        marked = [{**each, "": step.origin} for each in (*preparation, action)]
        return [*before, *self._cue(step, "begins"), *marked, *self._cue(step, "ends")]

    def _timed_out(self, step: Step, action: dict[str, Document]) -> dict[str, Document]:
        if step.verb == "pursue":
            self.added[step.name]["ends on catching up"] = None
            return {**action, "until": {"near": action["pursue"], "within": _CAUGHT}}
        seconds = _PAUSE if step.verb == "wait" else _A_WHILE
        self.added[step.name][f"lasts {seconds} s"] = None
        return {**action, "for": seconds}

    def _filled_in(self, step: Step) -> list[dict[str, Document]]:
        action, unsaid, parts = dict(step.action), self.added[step.name], list[dict[str, Document]]()
        target = written.value if isinstance(written := action[step.verb], ScalarNode) else written
        on_foot = step.verb in _ON_FOOT or _takes(step, LEGS)
        if self._down and on_foot:
            unsaid["stands up first"] = None
            parts.append({"stand_up": None})
        self._down = _takes(step, POSTURE) or (self._down and not on_foot and step.verb != "stand_up")
        name = target.casefold() if isinstance(target, str) else ""
        if step.verb == "go_to" and name in self._bodies and name not in self._places:
            unsaid["stops in front of it"] = None
            action.pop("through", None)
            action = {**self._approach(action.pop("go_to"), name), **action}
        if step.facing and (self._down or self._is_on_the_move(step)):
            unsaid[f"looks at {step.facing}"] = None
            action = {"race": [action, {"look_at": step.facing, "seconds": 1000}]}
        elif step.facing:
            close = step.verb in _UP_CLOSE and step.facing.casefold() in self._bodies
            unsaid[f"{'goes up to and ' * close}turns to {step.facing}"] = None
            parts += [*[self._approach(step.facing, step.facing.casefold())] * close, {"face": step.facing}]
        return [*parts, action]

    def _approach(self, target: Document, name: str) -> dict[str, Document]:
        is_person = any(group.casefold() == name for group in self._names.groups)
        return {"arrive": target, "within": _FROM_PEOPLE if is_person else _FROM_OBJECTS}

    def _is_on_the_move(self, step: Step) -> bool:
        if not step.during:
            return False
        host = self._steps[step.during]
        moves = host.verb in _MOVING or _takes(host, BODY)
        return bool(moves and set(host.who) & set(step.who)) or self._is_on_the_move(host)


def _waiting(tests: list[Document], origin: Any) -> list[Document]:
    return [{"wait": None, "until": tests[0] if len(tests) == 1 else tests, "": origin}] if tests else []
