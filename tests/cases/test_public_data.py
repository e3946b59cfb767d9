"""The manual's own examples, with right and wrong replies."""

import gzip
import json

import pytest
from test_cells import quoted, scores
from test_docs import ROOT, blocks, fenced

from pytest_llmbench.cases.selfcheck import grade
from pytest_llmbench.dashboard.uploads import take_upload
from pytest_llmbench.errors import UserError
from pytest_llmbench.records.completion import Call, Completion

PAGE = ROOT / "docs" / "data.md"


@pytest.fixture
def example(load, tmp_path):
    for _, name, text in fenced(PAGE):
        if name:
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
    return lambda name: load(next(text for text in blocks(PAGE, "yaml") if text.startswith(f"# {name}.")))[0]


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("gsm8k", ["48 x 25 = 1200\nAnswer: 1200", "There are 1,200 jars."], ["Answer: 1.2", "Answer: 48"]),
        ("bbh", ["(C)", "Max is older than Zoe.\nAnswer: C", "Answer: (C) Zoe"], ["Answer: (B)", "(B) or (C)"]),
        ("mmlu", ["B", "A metal can be liquid.\nAnswer: B. Mercury"], ["Answer: A", "A. Iron"]),
        ("chats", ["Billing."], ["shipping"]),
    ],
)
def test_answers_in_words(example, name, right, wrong):
    assert scores(example(name), *right, *wrong) == [1] * len(right) + [0] * len(wrong)


@pytest.mark.slow
def test_humaneval(example):
    whole = "def sum_odd(numbers: List[int]) -> int:\n    return sum(n for n in numbers if is_odd(n))"
    body = "    total = 0\n\n    for n in numbers:\n        total += n * is_odd(n)\n    return total"
    right = [
        f"```python\n{whole}\n```\nUse:\n```python\nsum_odd([1])\n```",
        f"from __future__ import annotations\n{whole}",
    ]
    right += [
        body,
        f"The body:\n```python\n{body}\n```",
        "def odd(n):\n    return n % 2\nreturn sum(filter(odd, numbers))",
    ]
    wrong = [whole.replace("if is", "if not is"), whole.replace("sum_odd", "add"), "return sum(numbers)", "I cannot."]
    assert scores(example("humaneval"), *right, *wrong) == [1] * len(right) + [0] * len(wrong)


def test_a_setup_that_cannot_run(problems):
    text = "cases: [{id: a, prompt: b, check: [run: {language: NAME, setup: 'def f(', stdout: x}]}]"
    assert "the setup is not valid Python" in problems(text.replace("NAME", "python"))
    assert "setup is for Python and SQL" in problems(text.replace("NAME", "go"))


def called(found, *calls):
    made = tuple(Call(name, json.dumps(arguments), "c") for name, arguments in calls)
    return grade(found.case, lambda _: None, lambda _: Completion(tool_calls=made)).score


def test_bfcl(example):
    found = example("bfcl")
    [tool] = (each["function"] for each in found.case.prompt.tools)
    assert (tool["name"], tool["parameters"]["type"]) == ("post_quote", "object")
    assert tool["parameters"]["properties"]["kilos"] == {"type": "number"}
    right = {"kilos": 2.5, "city": "NYC"}
    for change in ({}, {"city": "new-york"}, {"express": False}):
        assert called(found, ("post_quote", right | change)) == 1
    for change in ({"kilos": 25}, {"kilos": "2.5"}, {"city": "York"}, {"express": True}, {"express": ""}, {"x": 1}):
        assert called(found, ("post_quote", right | change)) == 0
    assert called(found, ("post_quote", {"kilos": 2.5})) == called(found, ("quote", right)) == 0
    assert called(found, ("post_quote", right), ("post_quote", right)) == 0


def test_each_allowed_call_needs_one_of_its_own(load, problems):
    text = """
        cases:
        - id: a
          prompt: b
          tools: [{name: f}]
          check:
          - allowed_calls: [{f: {to: [{city: [Rome, Oslo], zip: [1, ""]}]}}, {f: {to: [{city: [Rome]}]}}]
    """
    [found] = load(text)
    rome, oslo, lower = (("f", {"to": {"city": city}}) for city in ("Rome", "Oslo", "oslo"))
    tries = [(rome, oslo), (oslo, rome), (oslo, oslo), (rome,), (rome, lower)]
    assert [called(found, *calls) for calls in tries] == [1, 1, 0, 0, 0]
    assert "'f' is not among the case's tools" in problems(text.replace("name: f", "name: g"))


def chat(more="", data="d.jsonl"):
    return f"cases:\n- id: a\n  data: {data}\n  messages: '{{{{ m }}}}'\n  check: [max_words: 9]\n  {more}"


ASKED = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Yes?"}, {"role": "user", "content": "Go"}]
ANSWER = {"role": "assistant", "content": "Gone"}


@pytest.mark.parametrize(
    "log",
    [
        [*ASKED, ANSWER],
        ASKED,
        [{**each, "weight": 0, "refusal": None, "name": None, "tool_calls": None} for each in [*ASKED, ANSWER]],
        [{**each, "refusal": None, "tool_calls": []} for each in [*ASKED, ANSWER]],
        [*ASKED, {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]}],
        [{"from": {"user": "human"}.get(each["role"], "gpt"), "value": each["content"]} for each in [*ASKED, ANSWER]],
    ],
)
def test_a_log_is_sent_without_its_reference(load, log):
    [in_json] = load(chat(), d_jsonl=json.dumps({"m": log}))
    [in_a_cell] = load(chat(data="d.csv"), d_csv=quoted("m", [json.dumps(log)]))
    assert list(in_json.case.prompt.messages) == list(in_a_cell.case.prompt.messages) == ASKED


def test_the_last_turn_of_a_log(load, problems):
    [logged] = load(chat("reply: '{{ m[-1].content }}'"), d_jsonl=json.dumps({"m": [*ASKED, ANSWER]}))
    assert (list(logged.case.prompt.messages), logged.case.logged) == (ASKED, "Gone")
    [followed] = load(chat("prompt: Why?"))
    assert list(followed.case.prompt.messages) == [*ASKED, ANSWER, {"role": "user", "content": "Why?"}]
    typed = chat().replace("'{{ m }}'", "[user: Hi, assistant: '{{ m[0].content }}']")
    assert "must end with a user message" in problems(typed)


def test_uploads_of_data(tmp_path):
    def upload(name, content):
        return take_upload(name, content, tmp_path, tmp_path)

    rows = b'{"q": 1}\n{"q": 2}'
    files = {"a.jsonl.gz": gzip.compress(rows), "a.json": b'[{"q": 1}]', "b.json": rows}
    for name, content in files.items():
        kept = upload(name, content)
        assert kept["field"] == "data" and kept["value"].endswith(name[1:])
        assert (tmp_path / kept["value"]).read_bytes() == content
    assert upload("order.json", b'{"items": [{}]}')["field"] == "input"
    for name, content in {"a.xlsx": b"text", "b.xlsx": b"PK\x03\x04\xff", "a.tar.gz": b"\x1f\x8b"}.items():
        with pytest.raises(UserError):
            upload(name, content)
