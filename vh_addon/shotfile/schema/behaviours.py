"""The schema of operations, conditions, machines and graphs, from the registry and the readers' keys."""

from ...behaviour import parameters as kinds
from ...behaviour.arguments import PARAMETER_KEYS, TYPES
from ...behaviour.graph_reader import PREFERENCES, SITUATION_KEYS
from ...behaviour.imports import BEHAVIOUR_KEYS, BODY_KEYS
from ...behaviour.library import VERSION, presets
from ...behaviour.machine_reader import ENDINGS, STATE_KEYS, TRANSITION_KEYS
from ...behaviour.reader import FORM_KEYS
from ...behaviour.registry import MODIFIERS, OPERATORS, Entry, entries
from ...behaviour.word_parameters import ClipRole, NumberOrTerm
from .fragments import Described, either, list_of, named, number, one_or_more, record, span, words
from .references import AMOUNT, ANYTHING, CONDITION, FLAG, OPEN, OPERATION, TEXT, Schema, ref

_TRANSITIONS = one_or_more(ref("transition"))
USE: Described = {
    "behaviour": (ref("use"), "A preset's name, a .yaml file, or a machine or graph written here."),
    "with": ({"type": "object"}, "Arguments for the behaviour's parameters."),
}
_BODY: Described = {
    **USE,
    "help": (TEXT, "What it is for."),
    "do": (OPERATION, "What to do: one operation, or a list of them in turn."),
    "states": (named(ref("state")), "A state machine: its states by name. The first is the start."),
    "start": (TEXT, "The state to start in."),
    "history": (FLAG, "After an interrupt, resume in the state that was left."),
    "from_any": (_TRANSITIONS, "Transitions that lead out of every state of this machine."),
    "situations": (named(ref("situation")), "A situation graph: its situations by name."),
    "prefer": (words(PREFERENCES), "Which to take of several situations that hold."),
}
_FORMS: Described = {
    **_BODY,
    "together": (OPERATION, "Do all at once, until the last is done."),
    "race": (OPERATION, "Do all at once, until the first ends."),
    "blend": (OPERATION, "Mix steering behaviours by their weights."),
    "priority": (OPERATION, "Follow the first steering behaviour that has an opinion."),
    "choose": (OPERATION, "Do one of these, drawn by weight."),
    "repeat": (OPERATION, "Do this again and again."),
    "times": (AMOUNT, "How often; for ever, if left out."),
    "if": (CONDITION, "Test this once, and do `then` or `else`."),
    "then": (OPERATION, "What to do if the condition holds."),
    "else": (OPERATION, "What to do otherwise."),
    "try": (OPERATION, "Do this, and if it fails do `else`."),
    "until": (CONDITION, "End as soon as this holds."),
    "while": (CONDITION, "End as soon as this does not hold."),
    "for": (AMOUNT, "End after so many seconds."),
    "speed": (span("speed"), "The speed for this operation, in m/s."),
    "weight": (span("weight"), "Its share in a `blend` or `choose`."),
}
_OPERATORS: Described = {
    "and": (CONDITION, "All of these hold: the least of their degrees."),
    "or": (CONDITION, "One of these holds: the greatest of their degrees."),
    "not": (CONDITION, "This does not hold: 1 minus its degree."),
}
_BEHAVIOUR: Described = {
    **_BODY,
    "version": ({"const": VERSION}, "The format's version."),
    "parameters": (named(either(ref("parameter"), TEXT, {"type": "array"})), "What `with` can set, used as `$name`."),
    "variables": (named(AMOUNT), "Numbers that each agent keeps, with their first values."),
}
_PARAMETER: Described = {
    "type": (words(TYPES), "What the argument must be."),
    "default": (ANYTHING, "Its value when no argument is given."),
    "optional": (FLAG, "With no argument, the keys that use it count as left out."),
    "help": (TEXT, "What it is for."),
    "unit": (TEXT, "A number's unit, for display."),
    "least": ({"type": "number"}, "The least that a number may be."),
    "most": ({"type": "number"}, "The most that a number may be."),
    "choices": (one_or_more(TEXT), "The words that a text may be."),
}
_STATE: Described = {
    **_BODY,
    "enter": (OPERATION, "Runs to its end on entering, before `do`."),
    "exit": (OPERATION, "Runs to its end on leaving."),
    "transitions": (_TRANSITIONS, "The ways out. A state with none is an end state."),
    "end": (FLAG, "Whether it is an end state, whatever `from_any` leads out of it."),
}
_TRANSITION: Described = {
    "to": (TEXT, "The state to go to."),
    "when": (CONDITION, "Fire as soon as this holds. With no `when`, it fires once the state is done."),
    "once": (words(ENDINGS), "Wait until the state's `do` has ended in this way."),
    "do": (OPERATION, "Actions that run to their end on the way."),
    "priority": (number((-1e6, 1e6)), "Higher ones are tried first; default 0."),
    "weight": (span("weight"), "Draw lots with the other weighted transitions of its priority."),
    "interrupt": (FLAG, "Do not wait for entry actions, or for a machine inside to reach an end state."),
}
_SITUATION: Described = {
    **_BODY,
    "when": (CONDITION, "The state predicate. With none, the situation always holds."),
    "at_least": (number((0.001, 1)), "The degree from which it holds; default 0.5."),
    "do": (OPERATION, "The reaction, while this is the most specialised situation."),
    "always": (OPERATION, "A reaction that goes on under its specialisations too."),
    "next": (one_or_more(TEXT), "Prediction edges: the situations that may follow, in order."),
    "start": (FLAG, "Whether the graph may begin here. If none is marked, all may."),
    "end": (FLAG, "The whole graph is done when this reaction is."),
    "situations": (named(ref("situation")), "Its specialisations."),
}


def behaviour_definitions() -> dict[str, Schema]:
    forms = [record((verb, *others, *MODIFIERS), _FORMS, [verb]) for verb, others in FORM_KEYS.items()]
    operators = [record([word], _OPERATORS, [word]) for word in OPERATORS]
    return {
        "use": either(*([words(presets())] if presets() else []), TEXT, ref("behaviour")),
        "behaviour": record(BEHAVIOUR_KEYS, _BEHAVIOUR),
        "parameter": record(PARAMETER_KEYS, _PARAMETER),
        "state": record((*STATE_KEYS, *BODY_KEYS), _STATE),
        "transition": either(TEXT, record(TRANSITION_KEYS, _TRANSITION, ["to"])),
        "situation": record(SITUATION_KEYS, _SITUATION),
        "operation": either(OPEN, list_of(OPERATION), *forms, *_calls("operation", MODIFIERS)),
        "condition": either(OPEN, list_of(CONDITION), *operators, *_calls("condition")),
        "controller": either(*_calls("controller")),
        "strategy": either(*_calls("strategy")),
    }


def _calls(role: str, modifiers: tuple[str, ...] = ()) -> list[Schema]:
    found = []
    for name, entry in sorted(entries(role).items()):
        if all(kind.default is not kinds.REQUIRED for kind in entry.parameters.values()):
            found.append({"const": name, "description": entry.help})
        found.append(_call(entry, modifiers))
    return found


def _call(entry: Entry, modifiers: tuple[str, ...]) -> Schema:
    """The first parameter may follow the name, and the others stand beside it or under it."""
    own = {name: (_value(kind), f"{kind.help} ({kind.allowed}).") for name, kind in entry.parameters.items()}
    first = next((value for value, _ in own.values()), OPEN)
    lead = (either(first, record(own, own)) if first else ANYTHING), entry.help
    described = {**{word: _FORMS[word] for word in modifiers}, **own, entry.name: lead}
    return record(dict.fromkeys((entry.name, *own, *modifiers)), described, [entry.name])


def _value(kind: kinds.Parameter) -> Schema:
    match kind:
        case NumberOrTerm():
            return either(span((kind.least, kind.most)), words(kind.terms))
        case ClipRole():
            return TEXT
        case kinds.Number():
            return AMOUNT if (kind.least, kind.most) == (-1e9, 1e9) else span((kind.least, kind.most))
        case kinds.Switch():
            return FLAG
        case kinds.Word() if kind.choices:
            return words(kind.choices)
        case kinds.Places():
            return either(TEXT, list_of(TEXT), named(number("weight")))
        case kinds.When():
            return CONDITION
        case kinds.Word() | kinds.Place() | kinds.Target() | kinds.Label() | kinds.Variable() | kinds.Event():
            return TEXT
    return ANYTHING
