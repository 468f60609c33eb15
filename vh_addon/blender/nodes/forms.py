"""What each kind of node shows: its fields and its sockets. Those of entries come from the registry."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ...behaviour.graph_reader import PREFERENCES
from ...behaviour.machine_reader import ENDINGS
from ...behaviour.registry import Entry, entries
from .fields import ARGUMENT, CONDITION, OPERATION, Field, declared_field, entry_field, titled
from .plain_values import single_spaced


@dataclass(frozen=True)
class Form:
    title: str
    help: str
    fields: tuple[Field, ...] = ()
    parts: str = ""  # the role of its numbered inputs, if it has any


def _form(title: str, help: str, *fields: Field) -> Form:
    return Form(title, help, fields)


def _socket(name: str, role: str, help: str) -> Field:
    return Field(name, role, help, main=True)


def _weight(help: str) -> Field:
    return Field("weight", "number", help, least=0, most=1e6)


MODIFIERS = (
    Field("for", "number", "End after so many seconds", unit="s", least=0),
    Field("speed", "number", "The speed to use within it", unit="m/s", least=0.1, most=8),
    _weight("Its share in a Blend or a Choose; 1 if not set"),
    Field("until", CONDITION, "End as soon as this holds"),
    Field("while", CONDITION, "End as soon as this does not hold"),
)
COMBINATIONS = {
    "do": Form("Sequence", "Do these one after another", parts=OPERATION),
    "together": Form("Together", "Do all at once, until all are done", parts=OPERATION),
    "race": Form("Race", "Do all at once, until one is done", parts=OPERATION),
    "blend": Form("Blend", "Mix steering behaviours by their weights", parts=OPERATION),
    "priority": Form("Priority", "Follow the first steering behaviour that has an opinion", parts=OPERATION),
    "choose": Form("Choose", "Do one of these, drawn by weight", parts=OPERATION),
    "repeat": _form(
        "Repeat",
        "Do something again and again",
        _socket("repeat", OPERATION, "What to repeat"),
        Field("times", "number", "How often", main=True, least=0, most=1e6, unset="For Ever"),
    ),
    "if": _form(
        "If",
        "Test a condition once, on getting here, and do one of two things",
        _socket("if", CONDITION, "What to test"),
        _socket("then", OPERATION, "What to do if it holds"),
        _socket("else", OPERATION, "What to do otherwise"),
    ),
    "try": _form(
        "Try",
        "Do something, and go on even if it fails",
        _socket("try", OPERATION, "What to try"),
        _socket("else", OPERATION, "What to do if it fails"),
    ),
}
LOGIC = {
    "and": Form("And", "All of these hold: the least of their degrees", parts=CONDITION),
    "or": Form("Or", "One of these holds: the greatest of their degrees", parts=CONDITION),
    "not": _form("Not", "This does not hold: 1 minus its degree", _socket("not", CONDITION, "What must not hold")),
}
_NOTE = Field("help", "note", "A note for the reader")
STATE = _form(
    "State",
    "Something that an agent does until a transition leads elsewhere",
    Field("enter", OPERATION, "Runs to its end on entering, before Do"),
    _socket("do", OPERATION, "What to do in this state"),
    Field("exit", OPERATION, "Runs to its end on leaving"),
    Field("end", "switch", "Whether the machine may end here. If not set: when nothing leads out", unset="Auto"),
    _NOTE,
)
TRANSITION = _form(
    "Transition",
    "A way from one state to another",
    Field("to", "state", "The state to go to. Choose it, or drag the socket onto it", main=True),
    _socket("when", CONDITION, "Fire as soon as this holds. With none, it fires once the state is done"),
    Field("do", OPERATION, "Actions that run to their end on the way"),
    Field("once", "text", "Wait until the state's Do has ended in this way", choices=ENDINGS, unset="Auto"),
    Field("interrupt", "switch", "Do not wait for Enter, or for a machine inside to reach an end state", False),
    Field("priority", "number", "Higher ones are tried first", 0, least=-1e6, most=1e6),
    _weight("Draw lots with the other weighted transitions of its priority"),
)
START = _form(
    "Start",
    "Where a state machine begins",
    Field("start", "state", "The state to start in. If not set: the one that was added first", main=True),
    Field("history", "switch", "After an interrupt, resume in the state that was left", False, main=True),
)
ANY_STATE = Form("Any State", "Its transitions lead out of every state of this machine")
SITUATION = _form(
    "Situation",
    "What must hold, and how to react while it does",
    _socket("when", CONDITION, "The state predicate. With none, the situation always holds"),
    _socket("do", OPERATION, "The reaction, while no specialisation holds"),
    Field("always", OPERATION, "A reaction that goes on under its specialisations too"),
    Field("next", "situations", "The situations that may follow, in order", unset="The Starts"),
    Field("at_least", "number", "The degree from which it holds", 0.5, least=0.001, most=1),
    Field("start", "switch", "Whether the graph may begin here. If none is marked, all may", unset="Auto"),
    Field("end", "switch", "The whole graph is done when this reaction is", False),
    _NOTE,
)
GRAPH = _form(
    "Graph Options",
    "How this level chooses among its situations",
    Field("prefer", "text", "Which to take of several that hold", "first", True, choices=tuple(PREFERENCES)),
)
OUTPUT = _form(
    "Output", "What a behaviour does that has no states or situations", _socket("do", OPERATION, "What to do")
)
BEHAVIOUR = Form("Behaviour", "Run a preset, a behaviour file or another tree", MODIFIERS)
PARAMETER = Form("Parameter", "An operation or condition that is given by whoever uses this behaviour")


def word_form(role: str, word: str) -> Form:
    """Return the form of an operation or a condition, even if its word is not registered."""
    if word in entries(role):
        form = _entry_form(entries(role)[word])
    else:
        form = (COMBINATIONS if role == OPERATION else LOGIC).get(word, Form(titled(word), "This word is not known"))
    own = {field.name for field in form.fields}
    modifiers = (field for field in MODIFIERS if role == OPERATION and field.name not in own)
    return replace(form, fields=(*form.fields, *modifiers))


def _entry_form(entry: Entry) -> Form:
    fields: list[Field] = []
    for name in entry.parameters:
        field = entry_field(entry, name)
        fields.append(replace(field, help=field.help.replace("`", "'"), main=field.required or not fields))
    return Form(titled(entry.name), entry.help.rstrip(".").replace("`", "'"), tuple(fields))


def behaviour_form(declarations: Mapping[str, Mapping[str, Any]], help: str) -> Form:
    fields = (declared_field(ARGUMENT + name, each) for name, each in declarations.items())
    arguments = (replace(field, help=single_spaced(field.help), main=field.required) for field in fields)
    return replace(BEHAVIOUR, help=help or BEHAVIOUR.help, fields=(*arguments, *MODIFIERS))
