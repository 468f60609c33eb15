"""Kinds of parameter for what is spoken."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from yaml import Node

from ..base.errors import InputError
from ..speech.wav import read_layout
from .parameters import Word

if TYPE_CHECKING:
    from .reader import Reader


@dataclass(frozen=True, kw_only=True)
class Prose(Word):
    def read(self, reader: "Reader", node: Node, what: str) -> str:
        return reader.fields.prose(node, what)


@dataclass(frozen=True, kw_only=True)
class Voice(Word):
    allowed = "female, male, or the name of an eSpeak NG or Piper voice"

    def read(self, reader: "Reader", node: Node, what: str) -> str:
        name = reader.fields.text(node, what)
        if name and not re.fullmatch(r"\w[\w+-]{0,59}", name):
            reader.fields.complain(node, f"{what} is '{name[:60]}'. Write {self.allowed}, such as en-gb+f3.")
        return name


@dataclass(frozen=True, kw_only=True)
class SoundFile(Word):
    allowed = "a .wav file"

    def read(self, reader: "Reader", node: Node, what: str) -> str | None:
        if not (path := reader.fields.file(node, "the recording", (".wav",))):
            return None
        try:
            read_layout(path)
        except InputError as error:
            reader.fields.complain(node, str(error))
        return str(path)
