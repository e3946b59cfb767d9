"""An edit changes the lines of its own field, and no other."""

import json
import random
import textwrap

import pytest

from pytest_llmbench.cases.template_tags import escaped
from pytest_llmbench.dashboard import case_form, config
from pytest_llmbench.dashboard.yaml_editing import Document
from pytest_llmbench.dashboard.yaml_text import in_lines
from pytest_llmbench.errors import UserError
from pytest_llmbench.inputs.nodes import Node
from pytest_llmbench.inputs.yaml_file import read_yaml


def edit(path, index=0, **typed):
    """As the form does. A function is given the text that the box shows."""
    document, place = Document(path, path.parent), ("cases", index)
    shown = case_form.boxes(document, place)
    typed = {box: text(shown[box]) if callable(text) else text for box, text in typed.items()}
    case_form.write(document, place, case_form.changes(case_form.fields_of(shown), case_form.fields_of(shown | typed)))
    document.save()
    return path.read_bytes().decode()


@pytest.fixture
def file(tmp_path):
    def write(text, name="a.llm.yaml"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


CASE = """\
cases:
  - id: a
    title:   Old  # short
    system: |
      Be brief.
    # rubric: Is polite.
    prompt: Which city?
    tags:
      - one  # first
      - two  # second
    check:
      # the key
      - equals: Paris  # as typed
# at the margin
      - regex: P
      # - contains_all: [Paris]

  # the next
  - {id: b, prompt: p, check: [equals: x]}  # in braces
"""
ADD = "- max_words: 5"


@pytest.mark.parametrize(
    ("typed", "old", "new"),
    [
        ({"title": "New"}, "Old", "New"),
        ({"title": "Two\nlines"}, "Old  # short\n", "|-  # short\n      Two\n      lines\n"),
        ({"system": ""}, "    system: |\n      Be brief.\n", ""),
        ({"rubric": "One.\nTwo."}, "[Paris]\n", "[Paris]\n    rubric: |-\n      One.\n      Two.\n"),
        ({"check": lambda shown: shown + ADD}, "[Paris]\n", f"[Paris]\n      {ADD}\n"),
        ({"check": lambda shown: shown.replace("the key", "a note")}, "the key", "a note"),
        ({"more": lambda shown: shown.replace("two", "three")}, "two", "three"),
        ({"more": lambda shown: f"{shown}# why\nrisk: low"}, "[Paris]\n", "[Paris]\n    # why\n    risk: low\n"),
        ({"prompt": "007: no #1"}, "Which city?", '"007: no #1"'),
        ({"index": 1, "prompt": "a, b"}, "prompt: p,", 'prompt: "a, b",'),
        ({"index": 1, "check": lambda shown: shown + ADD}, "[equals: x]", "[{equals: x}, {max_words: 5}]"),
        ({"index": 1, "prompt": "", "title": "T"}, "prompt: p, check: [equals: x]", "check: [equals: x], title: T"),
    ],
)
def test_only_the_edited_text_changes(file, typed, old, new):
    assert edit(file(CASE), **typed) == CASE.replace(old, new)


@pytest.mark.parametrize(
    ("before", "typed", "after"),
    [
        ("check: [equals: x]  # c\n", {"check": lambda shown: shown + ADD}, f"check:  # c\n  - equals: x\n  {ADD}\n"),
        ("check:\n- equals: x\n", {"check": lambda shown: shown + ADD}, f"check:\n- equals: x\n{ADD}\n"),
        (
            "check: [\n  a,  # c\n  b]\n",
            {"check": lambda shown: shown.replace("b", "d")},
            "check: [\n  a,  # c\n  d]\n",
        ),
        (
            "messages:\n  # first\n  - user: Hi\n",
            {"more": lambda shown: shown.replace("Hi", "Yo")},
            "messages:\n  # first\n  - user: Yo\n",
        ),
        ("prompt: |+\n  p\n\n", {"title": "T"}, "title: T\nprompt: |+\n  p\n\n"),
        ("prompt: p\n", {"system": "s\n\n"}, "prompt: p\nsystem: |+\n  s\n\n"),
        ("prompt: |\n  p", {"title": "T"}, "title: T\nprompt: |\n  p"),
        ('system: "s"\n  # - key\n', {"system": "a\nb"}, "system: |-\n  a\n  b\n#\n  # - key\n"),
        ('prompt: |\n  p\nsystem: "s"\n  # - key\n', {"system": ""}, "prompt: |\n  p\n#\n  # - key\n"),
    ],
)
def test_what_stands_around_a_value_is_not_taken_into_it(file, before, typed, after):
    def whole(fields):
        return "cases:\n- id: a\n" + textwrap.indent(fields, "  ")

    assert edit(file(whole(before)), **typed) == whole(after)


def test_a_change_that_an_alias_would_spread_is_refused(file):
    path = file(text := "cases:\n- &a {id: a, prompt: p, check: &c [equals: x]}\n- {<<: *a, id: b, expected: *c}\n")
    with pytest.raises(UserError, match="would alter more than was edited"):
        edit(path, prompt="q")
    assert path.read_text() == text
    assert edit(path, 1, prompt="q", expected=lambda shown: shown + "- y") == text.replace(
        "*c}", "[{equals: x}, y], prompt: q}"
    )


def test_a_file_that_changes_meanwhile_is_not_overwritten(file):
    document = Document(path := file("a: 1\n"), path.parent)
    document.set(("a",), Node.of(2, ""))
    file("a: 3\n")
    with pytest.raises(UserError, match="was changed"):
        document.save()
    assert path.read_text() == "a: 3\n"


WORDS = ["Paris", "no", "010", "1.10", "null", "a: b", "#1", " # c", "- x", "é😀", "שלום", "'", '"', "\\f", "{{ x }}"]
WORDS += ["\n", "\n\n", "\n# c\n", "  ", "\t", "\f", "\u2028", "\x85", "[", ",", "|", "*a", "\xa0"]


def some_text(draw):
    return "".join(draw.choices(WORDS, k=draw.randint(0, 3))) + "x" + "".join(draw.choices(WORDS, k=draw.randint(0, 2)))


def generated(draw):
    """Lines, each with the case and the box that it belongs to, if any."""
    lines, dash = [(None, "# Ours"), (None, "cases:  # all")], " " * draw.choice([0, 2, 4])
    for index in range(draw.randint(1, 3)):
        step, inset = " " * draw.choice([1, 2, 4]), " " * draw.choice([0, 2, 4])
        texts = [["K: plain  # c"], ["K:   'it''s'"], ['K: "é😀"'], ["K: |", f"{step}a", "", f"{step}# text"]]
        texts += [["K: >-  # c", f"{step}a", f"{step}b"], ["K:", f"{step}'below'"], ["K: 'two", f"{step}lines'"]]
        checks = [["K: [equals: x]  # c"], ["K:  # c", f"{inset}# first", f"{inset}- equals: 010  # c", f"{inset}- a"]]
        lines.append((None, f"{dash}- id: c{index}"))
        for key in draw.sample(["title", "prompt", "system", "check", "tags"], draw.randint(1, 5)):
            own = draw.choice(checks if key in ("check", "tags") else texts)
            box = "more" if key == "tags" else key
            lines += [((index, box), line and f"{dash}  {line.replace('K', key)}") for line in own]
            between = ["", f"{dash}  # {key}: old", "# margin"] + [f"{dash}      # - deep"] * own[-1].endswith("'")
            lines += [(None, line) for line in draw.sample(between, draw.randint(0, 2))]
    endings = draw.choice([["\n"], ["\r\n"], ["\n", "\r\n"]])
    return [(owner, line + draw.choice(endings)) for owner, line in lines], index


@pytest.mark.parametrize("seed", range(4))
def test_one_field_of_a_generated_file_is_edited_and_every_other_line_stays(file, seed):
    draw = random.Random(seed)
    for _ in range(60):
        lines, last = generated(draw)
        mark = draw.choice(["", "\ufeff"])
        wanted = read_yaml(path := file(mark + "".join(line for _, line in lines))).data()
        index, box = draw.randint(0, last), draw.choice(["title", "prompt", "system", "check", "more"])
        key, case = "tags" if box == "more" else box, wanted["cases"][index]
        if draw.random() < 0.2:
            typed, _ = "", case.pop(key, None)
        elif key in ("check", "tags"):
            case[key] = [{"equals": some_text(draw).replace("\xa0", "").rstrip()}, "y"]
            typed = "# new\n" + in_lines(Node.of({key: case[key]} if box == "more" else case[key], ""))
        else:
            typed = case[key] = some_text(draw)
        after = edit(path, index, **{box: typed})
        assert read_yaml(path).data() == wanted and after.startswith(f"{mark}# Ours")
        # The other lines, with one gap for the field's own.
        others = [line for owner, line in lines if owner != (index, box)]
        after = after.removeprefix(mark)
        cuts = (("".join(others[:n]), "".join(others[n:])) for n in range(len(others) + 1))
        assert any(after.startswith(head) and after[len(head) :].endswith(tail) for head, tail in cuts), (lines, after)


@pytest.mark.parametrize(
    "text", ["Dear {{ first_name }},\fpage 2", "{% raw %} \\{{ a }} {{{b}}} {# c #} {% if x %} {{", "a\\fb\x07\0"]
)
def test_an_uploaded_text_is_sent_as_it_is(file, load, text):
    saved = edit(file("cases:\n- id: a\n  check: [equals: x]\n"), prompt=escaped(text))
    assert load(saved)[0].case.prompt.messages[0]["content"] == text


@pytest.mark.parametrize(
    ("before", "scoring", "temperatures", "after"),
    [
        ("", {"pass_threshold": 0.7}, {}, "scoring:\n  pass_threshold: 0.7\n"),
        (
            "scoring:  # c\n  # acceptable_score: 0.5\nread_back: no\n",
            {"pass_threshold": "0.7", "acceptable_score": 0.6},
            {},
            "scoring:  # c\n  pass_threshold: 0.7\n  # acceptable_score: 0.5\nread_back: no\n",
        ),
        ("models: good  # c\n", {}, {"good": "0, 1"}, "models:  # c\n  name: good\n  temperatures: [0, 1]\n"),
        ("models:\n- a  # c\n- b\n", {}, {"a": "0,0.5"}, "models:\n- name: a  # c\n  temperatures: [0, 0.5]\n- b\n"),
        ("models: [a, b]\n", {}, {"b": [1]}, "models: [a, {name: b, temperatures: [1]}]\n"),
        (
            "models:\n- name: a\n  temperatures: [0]  # cold\n  # price: 1\n",
            {},
            {"a": "0 1"},
            "models:\n- name: a\n  temperatures: [0, 1]  # cold\n  # price: 1\n",
        ),
        (
            "models:\n- name: a\n  temperatures:\n  - 0  # cold\n  - 1\n  # - 2\n",
            {},
            {"a": "0, 0.5"},
            "models:\n- name: a\n  temperatures:\n  - 0  # cold\n  - 0.5\n  # - 2\n",
        ),
    ],
)
def test_settings_are_saved_in_any_layout(file, before, scoring, temperatures, after):
    rest = "endpoint: http://127.0.0.1:1\nprompts: {short: {system: Be brief.}}\nfixed_models: [f]\n" * bool(before)
    path = file(rest + before, "llmbench.yaml")
    config.save_settings(path.parent, scoring, temperatures, config.revision_of(path.parent))
    assert path.read_text() == rest + after


@pytest.mark.parametrize("typed", ["0,1, 0,2", "0.5, 0,1", "3", "", "warm"])
def test_temperatures_that_cannot_be_read_rightly_are_refused(file, typed):
    path = file(text := json.dumps({"endpoint": "http://127.0.0.1:1", "models": ["a"]}), "llmbench.yaml")
    with pytest.raises(UserError, match=r"^the temperatures of a: "):
        config.save_settings(path.parent, {"pass_threshold": 0.5}, {"a": typed}, None)
    assert path.read_text() == text
