"""The expected values are those that Cylc 8.7 gives, unless a test says otherwise."""

import pytest

from tockwork_server.errors import Invalid
from tockwork_tasks.workflow.reader.read import read_flow
from tockwork_tasks.workflow.reader.rendered import Rendered


def tree(text):
    return read_flow(Rendered.plain(text)).tree


@pytest.mark.parametrize(
    ("written", "script"),
    [
        ("echo a#b", "echo a"),
        ('echo "a#b"', 'echo "a'),
        ('"echo a#b" # "c"', "echo a#b"),
        (r'"a\"b"', r"a\"b"),
        ("' a '", "a"),
        ("# nothing", ""),
        ("a = b", "a = b"),
        ("a \\\n  b", "a   b"),
        ("a \\", "a"),
        ("a\x0cb", "a\x0cb"),
        ('"""a""" # c', "a"),
        ('"""\n  a # c\n\n  # d\n    b  \n  """ # e', "a # c\n\n# d\n  b"),
        ('"""a\n  b"""', "a\n  b"),
        ('"""\n echo "a""""', 'echo "a"'),
        ('"""\n a \\\n   b\n"""', "a    b"),
        ("'''\n a \"\"\"\n [b]\n'''", 'a """\n[b]'),
    ],
)
def test_quotes_comments_and_continuation_lines(written, script):
    assert tree(f"[runtime]\n[[a]]\nscript = {written}\n").value("runtime", "a", "script") == script


def test_repeated_sections_merge_and_a_repeated_setting_keeps_its_position():
    meta = tree("[meta]\na = 1\nb = 2\n[scheduler]\n[ meta ] # again\na = 3").section("meta")
    assert [(name, s.value, s.place.line) for name, s in meta.settings.items()] == [
        ("a", "3", 6),
        ("b", "2", 3),
    ]


def test_graph_strings_add_up_and_each_line_knows_its_place():
    text = '[scheduling]\n[[graph]]\nR1 = a # c\nR1 = """\n\n  b => \\\n c\n  d\n"""\nR1 = "e"'
    lines = tree(text).value("scheduling", "graph", "R1")
    assert [(line.text, line.place.line) for line in lines] == [
        ("a", 3),
        ("b =>  c", 6),
        ("d", 8),
        ("e", 10),
    ]


def test_a_heading_may_name_several_tasks():
    runtime = tree("[runtime]\n[[a, b<m,n> ,c]]\nscript = 1\n[[a]]\nscript = 2").section("runtime")
    assert [(name, section.value("script")) for name, section in runtime.each_name()] == [
        ("a", "1"),
        ("b<m,n>", "1"),
        ("c", "1"),
        ("a", "2"),
    ]


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_file_with_a_byte_order_mark_and_other_line_ends_reads_the_same(line_end):
    text = '[meta]\ntitle = a\\\nb\ndescription = """\n c\n d\n"""\n'
    assert tree("\ufeff" + text.replace("\n", line_end)) == tree(text)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("[meta]]", 1, "opens 1 brackets and closes 2"),
        ("[meta]\n[[[a]]]", 2, "no heading above it has 2"),
        ("[meta]\n[[]]", 2, "no name"),
        ("[meta] x", 1, "ends with its closing brackets"),
        ("[meta]\n\njust words", 3, "triple quotes"),
        ("[meta]\n{% if x %}", 2, "#!jinja2"),
        ('[meta]\na = """\nb', 2, "never closed"),
        ('[meta]\na = "b', 2, "never closed"),
        ('[meta]\na = "$B"/c', 2, "follows the closing quote"),
        ('[meta]\na = """\nb""" c', 2, "Only a comment"),
        ("[meta]\na = b \\ \nc", 2, "white space after the backslash"),
        ("[meta]\na = b\0", 2, "NUL"),
        ("".join(f"{'[' * n}a{']' * n}\n" for n in range(1, 2000)), 11, "nested"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_syntax_error_gives_file_line_and_cause(text, line, cause):
    with pytest.raises(Invalid, match=f"^flow.cylc, line {line}: .*{cause}") as caught:
        tree(text)
    assert caught.value.details == {"file": "flow.cylc", "line": line}
