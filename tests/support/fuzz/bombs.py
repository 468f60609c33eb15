"""Inputs that are small to write, or within the limit of size, but would take hours or gigabytes if read naively."""

import io
import json
import zipfile

from tests.support.fuzz import samples
from tests.support.fuzz.mutants import SHOT, sound_take

HEAD = "version: 1\nframes: [1, 3]\n"
PLACES = "places:\n  a: {at: [0, 0, 0], radius: 3}\n"
GROUP = "groups:\n  - {name: g, count: 1, spawn: a, %s}\n"
DIGITS = "1" * 300_000 + "x"


def _shot(keys="", group="", **files):
    return {SHOT: HEAD + PLACES + keys + GROUP % group, **{name.replace("_", "."): files[name] for name in files}}


def _tracks(text):
    return {SHOT: HEAD + "groups: [{name: g, replay: {file: t.csv, fps: 10}}]", "t.csv": text}


def _clip(text):
    return _shot("characters: {mannequin: {clips: {walk: c.bvh}}}\n", c_bvh=text)


def _doubling(levels):
    return "".join(f", &d{n + 1} {{together: [*d{n}, *d{n}]}}" for n in range(levels))


def _take(change, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(io.BytesIO(sound_take())) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in (entries | change(entries)).items():
            archive.writestr(name, content)
    return {SHOT: samples.YARD.read_text() + "take: kept.vhtake\n", "kept.vhtake": file.getvalue()}


def _vast_seed(entries):
    return {"take.json": json.dumps(json.loads(entries["take.json"]) | {"seed": 2**63})}


def _crowded(entries):
    header = json.loads(entries["take.json"])
    header["arrays"]["groups"] = {"type": "|u1", "shape": [20_000_000]}
    return {"take.json": json.dumps(header), "groups": bytes(20_000_000)}


# By name: what makes the files, and words of the refusal.
BOMBS = {
    "doubling aliases": (lambda: _shot(group=f"do: [&d0 nod{_doubling(60)}]"), "with its aliases"),
    "doubling aliases in a behaviour": (
        lambda: _shot(group="behaviour: b.yaml", b_yaml=f"version: 1\ndo: [&d0 nod{_doubling(60)}]"),
        "with its aliases",
    ),
    "aliases of a long text": (lambda: _shot(f"script: [&s {'a' * 500_000}{', *s' * 50_000}]\n"), "characters"),
    "nesting through aliases": (
        lambda: _shot(
            group="do: [&d0 nod" + "".join(f", &d{n + 1} {'[' * 25}*d{n}{']' * 25}" for n in range(60)) + "]"
        ),
        "96 levels",
    ),
    "open brackets": (lambda: {SHOT: "[" * 5_000_000}, "32 levels"),
    "a long number": (lambda: _shot(f"seed: {DIGITS}\n"), "seed is"),
    "a long clip name": (
        lambda: _shot(f'characters: {{m: {{clips: {{walk: "{".bvh#" * 60_000}\\nx"}}}}}}\n'),
        "one line",
    ),
    "many wrong names": (
        lambda: {
            SHOT: HEAD
            + PLACES
            + "".join(f"  place {n}: {{at: [0, 0, 0]}}\n" for n in range(3000))
            + "groups:\n"
            + "".join(f"  - {{name: g{n}, count: 1, spawn: plaice {n}}}\n" for n in range(3000))
        },
        "no place named",
    ),
    "a long name that is wrong": (
        lambda: _shot(f"  ? {'ab' * 200_000}\n  : {{at: [0, 0, 0]}}\n", "goal: b"),
        "no place",
    ),
    "too many agents": (lambda: {SHOT: HEAD + PLACES + "groups: [{name: g, count: 1e9, spawn: a}]"}, "200000"),
    "too many frames": (lambda: {SHOT: "version: 1\nframes: [1, 1000000]\n" + PLACES + GROUP % ""}, "14,400 s"),
    "a behaviour that imports itself": (
        lambda: _shot(group="behaviour: b.yaml", b_yaml="version: 1\ndo: {behaviour: b.yaml}"),
        "circle",
    ),
    "a long script": (lambda: _shot(f"script: {'g waves. ' * 50_000}\n"), "20,000 characters"),
    "open quotes in a script": (lambda: _shot(f"script: g says {'‘a ' * 6000}\n"), "shot.yaml:5"),
    "a long number in tracks": (lambda: _tracks(f"1,0,0,0\n1,1,{DIGITS},0\n"), "plain number"),
    "a long comment in tracks": (lambda: _tracks(f"# fps{' ' * 300_000}x\n1,0,0,0\n1,1,x,0\n"), "plain number"),
    "nested joints": (
        lambda: _clip("HIERARCHY\nROOT a {" + " OFFSET 0 0 0 CHANNELS 0 JOINT a {" * 50_000),
        "2,000 joints",
    ),
    "promised frames": (lambda: _clip(samples.walk_bvh().replace("Frames: 60", "Frames: 900000000")), "past the limit"),
    "a take of brackets": (lambda: _take(lambda _: {"agents.json": "[" * 100_000}), "damaged"),
    "a take that inflates": (lambda: _take(lambda _: {"agents.json": f"[{'[],' * 10_000_000}0]"}), "inflates"),
    "a take with a vast number": (lambda: _take(_vast_seed), "too large"),
    "a take of millions": (lambda: _take(_crowded), "the agents"),
    "a take in another compression": (lambda: _take(lambda _: {}, zipfile.ZIP_LZMA), "damaged"),
}
