"""A test function as a case: its record, and its body as a function of the reply."""

import inspect
import pickle
from collections.abc import Callable
from contextlib import nullcontext
from types import SimpleNamespace
from typing import Any

import pytest

from pytest_llmbench.cases.case import Case
from pytest_llmbench.cases.decorator import CaseSpec
from pytest_llmbench.cases.python_cases import python_case
from pytest_llmbench.cases.selfcheck import Body
from pytest_llmbench.errors import UserError
from pytest_llmbench.plugin.internals import arguments_of, as_exception, fixtures_of, is_pytests_own
from pytest_llmbench.plugin.setup import TRIAL, setup_of

PARAM = "llm_trial"


def subjects_of(node: Any) -> list[str]:
    """A project's own fixture may have the same name as ours."""
    fixtures = fixtures_of(node)
    return [name for name in ("reply", "chat") if name in fixtures and fixtures[name].func.__module__ == __package__]


def subject_name(item: pytest.Item) -> str:
    return "chat" if item.stash[TRIAL].case.is_chat else "reply"


def spec_of(item: pytest.Item) -> CaseSpec | None:
    mark = item.get_closest_marker("llm_case")
    return mark.args[0] if mark and mark.args else None


def _parameters(item: pytest.Function) -> dict[str, Any]:
    """An indirect parameter is a fixture's input, not its value."""
    fixtures, given = fixtures_of(item), item.callspec.params
    return {name: value for name, value in given.items() if name != PARAM and is_pytests_own(fixtures[name].func)}


def fixture_names(item: pytest.Function) -> set[str]:
    """Of those that its prompt or its examples are built from."""
    return set((spec_of(item) or CaseSpec()).inputs - _parameters(item).keys())


def case_of(item: pytest.Function, fixture: Callable[[str], Any] | None) -> tuple[Case, bool]:
    """The case, and whether it still lacks fixtures. `fixture` gives one's value."""
    spec, subjects, values = spec_of(item) or CaseSpec(), subjects_of(item), _parameters(item)
    if fixture:
        values |= {name: fixture(name) for name in fixture_names(item)}
    variation = item.callspec.id
    param: Any = item.callspec.params[PARAM]
    if param.label:
        before, _, after = variation.rpartition(param.label)
        variation = before[:-1] + after if before else after[1:]
    variant_key = setup_of(item.config).variant_key(param)
    case = python_case(spec, item.function, item.config.rootpath, values, variation, "chat" in subjects, variant_key)
    if len(subjects) > 1:
        raise UserError(f"{case.where}: a case takes either reply or chat, not both")
    if unknown := sorted(spec.inputs - {*item.fixturenames, *values}):
        raise UserError(f"{case.where}: the prompt or an example asks for {unknown[0]!r}, which the test does not take")
    return case, not spec.inputs <= values.keys()


def body_of(item: pytest.Function) -> Body | None:
    """For other replies than the model's. None if only a fixture takes the reply. Subtests become plain parts."""
    name, arguments = subject_name(item), {each: item.funcargs[each] for each in arguments_of(item)}
    if name not in arguments:
        return None
    if "subtests" in arguments:
        arguments["subtests"] = SimpleNamespace(test=lambda *_, **__: nullcontext())

    def body(subject: object) -> None:
        try:
            if inspect.iscoroutine(outcome := item.obj(**arguments | {name: subject})):
                import asyncio

                asyncio.run(outcome)
        except pytest.fail.Exception as failure:
            raise as_exception(failure) from None

    return body


def pickled_body(item: pytest.Function) -> bytes | None:
    """A chat's function with its other arguments, if another process could call it: they must all be parameters."""
    values, names = _parameters(item), set(arguments_of(item))
    try:
        return pickle.dumps((item.obj, {name: values[name] for name in names - {"chat"}})) if "chat" in names else None
    except Exception:
        return None


def has_fixture_of_the_reply(item: pytest.Function) -> bool:
    return any(subject_name(item) in fixture.argnames for fixture in fixtures_of(item).values())
