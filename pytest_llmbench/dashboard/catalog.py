"""The catalog's cases, as the dashboard lists and shows them."""

import functools
import inspect
import json
import re
from collections.abc import Mapping
from typing import Any

from pytest_llmbench.cases.case import Case, Example
from pytest_llmbench.cases.catalog import catalog_cases, catalog_entries, catalog_files
from pytest_llmbench.cases.python_cases import VariantKey
from pytest_llmbench.dashboard.yaml_text import in_lines
from pytest_llmbench.inputs.nodes import Node
from pytest_llmbench.scoring.evaluators.base import Evaluator
from pytest_llmbench.scoring.tasks.base import Task


@functools.cache
def _cases() -> dict[str, Case]:
    return {case.name: case for case in catalog_cases()}


@functools.cache
def described_catalog() -> dict[str, dict[str, Any]]:
    entries = (entry for path in catalog_files() if path.suffix == ".py" for entry in catalog_entries(path))
    core = {
        entry.case(VariantKey()).name
        for entry in entries
        if any(mark.name == "llm_core" for mark in vars(entry.function)["pytestmark"])
    }
    usual = {"file": None, "rows": 1, "editable": False, "problem": None}
    return {name: case.described() | usual | {"core": name in core} for name, case in _cases().items()}


def details_of(name: str) -> dict[str, Any]:
    """A Python case's `source` holds the checks of its body, and how a family works out its key."""
    case = _cases()[name]
    is_python = ".py:" in case.where
    listed = [_plain(check) for check, _ in case.checks if not isinstance(check, Task)]
    return {
        "key": _as_yaml(json.loads(case.rubric.expected)) if case.rubric and case.rubric.expected else "",
        "checks": _as_yaml(listed if is_python else json.loads(case.checks_text())),
        "source": case.checks_text() if is_python else "",
        "rubric": case.rubric.text if case.rubric else "",
        "tools": _as_yaml([tool["function"] for tool in case.prompt.tools]),
        "turns": case.episode.turns if case.episode else (),
        "good": list(map(_reply, case.good)),
        "bad": list(map(_reply, case.bad)),
        "images": case.prompt.images,
    }


def _as_yaml(data: Any) -> str:
    return in_lines(Node.of(data, "")) if data else ""


def _plain(value: Any) -> Any:
    """An evaluator as its name, with its parts or with the arguments that it keeps."""
    if isinstance(value, Evaluator):
        held = vars(value)
        given = {key: held[key] for key in inspect.signature(type(value)).parameters if key in held} or held
        parts = [part if weight == 1 else {"weight": weight, "check": part} for part, weight in held.get("parts", ())]
        shown = parts or {key: item for key, item in given.items() if item not in (None, (), "")}
        return {type(value).__name__.strip("_"): _plain(shown)}
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_plain(item) for item in value]
    if isinstance(value, re.Pattern):
        return value.pattern
    is_nameless = callable(value) or repr(value) == object.__repr__(value)
    return getattr(value, "__name__", type(value).__name__) if is_nameless else value


def _reply(example: Example) -> str:
    lines = (
        line
        for turn in example
        for line in (turn.content, *(f"{call.name}({call.arguments})" for call in turn.tool_calls))
    )
    return "\n".join(filter(None, lines))
