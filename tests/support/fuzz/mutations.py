"""Seeded ways to spoil bytes, words, documents and archives."""

import copy
import io
import json
import re
import zipfile

import numpy as np
import yaml

NUMBERS = (0, 0, -1, 1, 2, 0.5, 1e-9, 0.001, 0.05, 0.1, 7, 60, 360, -360, 999, 1e4, 1e6, -1e6, 1e9, 2**31, 2**63, 1e308)
WORDS = (
    *("", " ", "nan", "inf", "-inf", "1e999", "1,5", "0x10", "٣", "²", "9" * 5000, "a" * 5000, "日本語", "é", "\0"),
    *("$", "$x", "*", "..", "/", "~", "\\", "none", "all", "auto", "user", "camera", "people", "never", "<<", "{}"),
    *("%s", "true", "a\nb", "shot.yaml", "=1+1", "\u202e", "ß", "İ"),
)
MARKS = (
    *(
        b"\0",
        b"\xff",
        b"\xff\xfe",
        b"\xef\xbb\xbf",
        b"\r",
        b"\n",
        b"\t",
        b" ",
        b'"',
        b"'",
        b",",
        b";",
        b":",
        b"#",
        b"-",
    ),
    *(
        b"[",
        b"]",
        b"{",
        b"}",
        b"&a ",
        b"*a",
        b"!!binary ",
        b"!!set ",
        b"? ",
        b"---\n",
        b"|",
        b"\xe2\x80\xa8",
        b"\xc2\x85",
    ),
    *(b"\\", b'"\\ud800"', b"<<: ", b".", b"e9"),
)
_NUMBER = re.compile(r"-?\d+\.?\d*")


def spoil_bytes(random, data):
    for _ in range(random.choice((1, 1, 2, 5))):
        at = random.randrange(len(data) + 1)
        end = at + random.choice((1, 2, 8, 60))
        data = random.choice(
            (
                data[:at],
                data[:at] + data[end:],
                data[:at] + random.randbytes(end - at) + data[end:],
                data[:at] + random.choice(MARKS) + data[at:],
                data[:at] + random.choice(MARKS) + data[at + 1 :],
                data[:at] + random.choice(MARKS) * random.choice((40, 5000)) + data[at:],
                data[:at] + data[at:end] * random.choice((2, 300)) + data[end:],
            )
        )
    return data


def spoil_words(random, text, others=()):
    """Whole words, numbers and lines, so that much of what comes out is still accepted."""
    for _ in range(random.choice((1, 1, 2, 4))):
        kind = random.choice(("word", "word", "number", "number", "line"))
        pattern = {"word": r"[^\s,]+", "number": _NUMBER, "line": r".*\n"}[kind]
        if found := list(re.finditer(pattern, text)):
            old = random.choice(found[:60] if random.random() < 0.3 else found)
            choices = ["", random.choice(found)[0], f"{old[0]} {old[0]}", random.choice(WORDS)]
            choices += [str(random.choice(NUMBERS)) for _ in range(8 * (kind == "number"))]
            choices += [random.choice(others) for _ in range(4 * (kind == "word") * bool(others))]
            text = text[: old.start()] + random.choice(choices) + text[old.end() :]
    return text


def slots(tree):
    """Each (container, key) under a document."""
    keys = list(tree) if isinstance(tree, dict) else range(len(tree)) if isinstance(tree, list) else ()
    for key in keys:
        yield tree, key
        yield from slots(tree[key])


def spoil_tree(random, tree, donors=()):
    """Values are changed, dropped, repeated, wrapped, and grafted from elsewhere in it or from `donors`."""
    tree = json.loads(json.dumps(tree))  # also undoes aliases
    for _ in range(random.choice((1, 1, 1, 2, 3))):
        if not (own := list(slots(tree))):
            break
        numeric = [(holder, key) for holder, key in own if type(holder[key]) in (int, float)]
        if numeric and random.random() < 0.45:
            holder, key = random.choice(numeric)
            holder[key] = random.choice((*NUMBERS, holder[key] * 10, holder[key] / 100, -holder[key]))
            continue
        holder, key = random.choice(own)
        pool = own + list(slots(random.choice(donors))) if donors else own
        alike = [(other, name) for other, name in pool if name == key]
        other, name = random.choice(alike if random.random() < 0.5 else pool)
        graft, how = copy.deepcopy(other[name]), random.randrange(9)
        if how == 0:
            del holder[key]
        elif how == 1:
            holder[key] = random.choice((None, [], {}, [[]], True, float("nan"), float("inf"), *WORDS))
        elif how == 2:
            holder[key] = random.choice(([holder[key]], [holder[key]] * 2, {str(name): holder[key]}))
        elif how in (3, 4) and isinstance(holder, dict):
            holder[str(name)] = graft
        elif how in (3, 4):
            holder.insert(key, graft)
        elif how == 5 and isinstance(holder, dict):
            holder[str(random.choice((name, *WORDS, *NUMBERS)))] = holder.pop(key)
        else:
            holder[key] = graft
    return tree


def as_yaml(tree):
    return yaml.dump(tree, Dumper=getattr(yaml, "CSafeDumper", yaml.SafeDumper), sort_keys=False).encode()


def spoil_yaml(random, tree, donors):
    if random.random() < 0.8:
        return as_yaml(spoil_tree(random, tree, donors))
    return spoil_bytes(random, as_yaml(tree))


def spoil_text(random, text, others=()):
    return spoil_words(random, text, others).encode() if random.random() < 0.7 else spoil_bytes(random, text.encode())


def spoil_take(random, data):
    """Mostly inside the zip, which is then written afresh so that its checksums hold."""
    if random.random() < 0.1:
        return spoil_bytes(random, data)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    documents, arrays = [name for name in entries if name.endswith(".json")], json.loads(entries["take.json"])["arrays"]
    name = random.choice(documents if random.random() < 0.65 else [name for name in arrays if entries[name]])
    if random.random() < 0.1:
        entries[name] = spoil_bytes(random, entries[name])
    elif name in documents:
        document = json.loads(entries[name])
        part = random.choice(list(document))  # or the largest part would get nearly every change
        rest = {key: value for key, value in document.items() if key != part}
        entries[name] = json.dumps(rest | spoil_tree(random, {part: document[part]})).encode()
    else:
        values = np.frombuffer(entries[name], arrays[name]["type"]).copy()
        at, value = random.randrange(len(values)), random.choice((*NUMBERS, np.nan, np.inf))
        with np.errstate(all="ignore"):
            values[at : at + random.choice((1, 3, len(values)))] = np.float64(value).astype(values.dtype)
        entries[name] = values.tobytes()
    with zipfile.ZipFile(spoilt := io.BytesIO(), "w") as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return spoilt.getvalue()
