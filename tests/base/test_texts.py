import codecs

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from vh_addon.base.texts import decode, read_text

PIECES = ["a: 1\n", "é", "€", "’", "Ã", "😀", "漢字", "Привет", "\0", "\x07", "\x1a", "+/v8", "# coding: cp1252\n"]
TEXTS = st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8", exclude_characters="\ufeff")).map("".join)
seeded = settings(max_examples=500, derandomize=True, deadline=None)


@seeded
@given(TEXTS, st.sampled_from([1, 300]))
@example("", 1)
@example("é", 1)
@example("Ã©", 1)
def test_any_unicode_text_comes_back(text, repeats):
    text *= repeats
    marked = codecs.BOM_UTF16_LE + text.encode("utf-16-le"), codecs.BOM_UTF16_BE + text.encode("utf-16-be")
    # A UTF-16 mark and then a NUL is the mark of UTF-32.
    for content in (text.encode(), text.encode("utf-8-sig"), *marked[text.startswith("\0") :]):
        assert decode(content) == text


@seeded
@given(TEXTS, st.sampled_from([1, 300]))
def test_windows_1252_comes_back(text, repeats):
    content = f"é {text * repeats}".encode("cp1252", "ignore")  # which its start keeps from being UTF-8 too
    assert decode(content).encode("cp1252") == content


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_one_accent_at_the_end_of_a_large_table_is_read(tmp_path, encoding):
    text = "1,2,3.456,7.891,walking\n" * 500_000 + "café\n"
    (path := tmp_path / "paths.csv").write_bytes(text.encode(encoding))
    assert read_text(path, 10**8, "") == text


@pytest.mark.parametrize("encoding", ["shift-jis", "gbk", "cp1251", "euc-kr"])
def test_a_comment_in_another_code_page_spoils_nothing(tmp_path, encoding):
    (path := tmp_path / "shot.yaml").write_bytes("# 名前、ЏЃЌ \nseed: 3\n".encode(encoding, "ignore"))
    assert yaml.safe_load(read_text(path, 100, "")) == {"seed": 3}


@seeded
@given(st.binary(), st.sampled_from([b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE]))
def test_any_bytes_are_read(content, mark):
    assert decode(mark + content + b"\n\x81end").endswith(("end", "\u646e"))
