import json

import pytest
import yaml

from pytest_llmbench.dashboard import yaml_text
from pytest_llmbench.errors import UserError, describe
from pytest_llmbench.inputs.yaml_file import parse_yaml


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("check: [not_contains: [“Acme”]]", "plain quotes"),
        ("check: [not_contains: [‘Acme, Inc’]]", "plain quotes"),
        ('check: [not_contains: [“Acme"]]', "plain quotes"),
        ("check: [equals: „Acme“]", "plain quotes"),
        ("check: [regex: «a+»]", "plain quotes"),
        ("expected: {fields: {title: 「a」}}", "plain quotes"),
        ("expected: {fields: {“a”: 1}}", "plain quotes"),
        ("tags: [“slow”]", "plain quotes"),
        ("good: [“Yes, sure”]", "plain quotes"),
        ("prompt: Where is order #123?", "drops '#123?' as a comment; put the text in quotes"),
        ("prompt: Où est la commande  #123?", "drops"),
        ("prompt: Order # 123", "drops"),
        ("prompt: Count the # signs", "drops"),
        ("prompt: What does # mean?", "drops"),
        ("prompt: Is it trending? #python", "drops"),
        ("prompt: #1 priority", "drops"),
        ("prompt: #1 priority\n  is this", "drops"),
        ("prompt:\n  # Task\n  Add these", "drops"),
        ("prompt: Look at\n  #123 please", "drops"),
        ("prompt: One\n  # two\n  three", "text that holds a #"),
        ("check:\n- contains_all: issue #42", "drops"),
        ("check:\n- contains_all:\n  - issue #42", "drops"),
        ("check:\n- equals: #fff", "drops"),
        ("expected:\n  fields:\n    colour: #fff", "drops"),
        ("prompt: &c. means what?", "not valid YAML"),
        ("prompt: &mut self means what?", "drops &mut"),
        ("prompt: !important means what?", "quote it"),
        ("check: [contains_all: [1,000]]", "splits 1,000"),
        ("check: [not_contains: [$1,500, x]]", "splits $1,500"),
        ("check: [not_contains: [12,50 €]]", "splits"),
        ("check: [json_list: [1,000]]", "splits"),
        ("check: [equals: {want: Paris, France}]", "'France' has no value"),
        ("tools: [{name: a, description: Adds, then rounds}]", "has no value"),
        ("check: [not_contains: {text}]", "has no value"),
        ('check: [regex: "end\\n"]', "single quotes"),
        ('check: [not_contains: ["C:\\temp"]]', "single quotes"),
    ],
)
def test_text_that_yaml_would_change_is_refused(text, message):
    with pytest.raises(UserError) as raised:
        parse_yaml(f"id: é😀\n{text}", "a")
    assert message in describe(raised.value) and describe(raised.value)[:4] in ("a:2:", "a:3:", "a:4:")


@pytest.mark.parametrize(
    "text",
    [
        "max_tokens: 5  # short",
        "data: x.csv # one case a row",
        "endpoint: http://a/v1 #local",
        "prompt: Hello  # greeting",
        "prompt: Hello  #greeting",
        "prompt: Say hello # a greeting",
        "prompt: What is 2+2? # 4, of course",
        "prompt: 'Order #123' #1",
        "prompt: Is C# or F# older?",
        "prompt: |  # long\n  # Task\n  Order #123\n",
        "prompt: Hello\n# about the check\ncheck: #these\n  - equals: Paris # the capital\n    # weight: 2\n  # - equals: b",
        "check:\n- numeric: 4 #2+2",
        "prompt: “To be, or not to be”",
        "messages: [user: “Hello”]",
        "check: [contains_all: ['“Acme”', l’eau, the “best” one]]",
        "check: [json_list: [100,200], choice: {options: [1,2,3]}, contains_all: [1, 000]]",
        "check: [json_field: {path: a, want: }]",
        "system: &brief Be brief.\nprompt: *brief",
        'check: [regex: "a\\nb\\\\d"]',
    ],
)
def test_ordinary_yaml_is_read_as_yaml_reads_it(text):
    def typed(node):
        if isinstance(node.value, dict):
            return {key: typed(item) for key, item in node.value.items()}
        return node.value if isinstance(node.value, str) else list(map(typed, node.value))

    assert typed(parse_yaml(text, "a")) == yaml.load(text, yaml.BaseLoader)


def test_a_pattern_in_brackets_is_no_list(problems):
    assert "put quotes around" in problems("cases: [{id: a, prompt: x, check: [regex: [a-z]]}]")


def test_a_secret_is_not_quoted_back():
    with pytest.raises(UserError) as raised:
        parse_yaml("api_key: “sk-123”\np: {api_key:sk-123}", "a")
    assert len(raised.value.args) == 2 and "sk-123" not in describe(raised.value)


def test_the_dashboard_writes_text_that_reads_back():
    case = {"check": [{"not_contains": ["“Acme”", "order #1", "&mut x", "1,000"]}]}
    assert parse_yaml(yaml_text.in_lines(parse_yaml(json.dumps(case, ensure_ascii=False), "given")), "a").data() == case
