"""The entry point. It only wires: without one of its options, nothing else is imported or started.

`collection` and `execution` work wherever items are, `controller` where the run is led, and `relay`
joins the two under xdist.
"""

from __future__ import annotations

import contextlib
import importlib
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, cast

import pytest

from pytest_llmbench.plugin.options import EXECUTION, SKIP_REASON, add_options, is_used, will_send

if TYPE_CHECKING:
    from subprocess import Popen

    from pytest_llmbench.cases.chat import Chat
    from pytest_llmbench.scoring.reply import Reply

pytest_addoption = add_options


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(importlib.import_module("pytest_llmbench.plugin.hooks"))


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, object, object]:
    if config.option.llm_list and hasattr(config.option, "numprocesses"):
        config.option.numprocesses = 0  # workers cannot print
    return (yield)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "llm_case: a language model case; set by @case")
    config.addinivalue_line("markers", "llm_starter: a short case of the llmbench catalog, for small models")
    config.addinivalue_line("markers", "llm_core: one of the 17 core cases of the llmbench catalog")


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    if is_used(session.config):
        dispatcher = _launch_dispatcher(session.config) if will_send(session.config) else None
        from pytest_llmbench.plugin.internals import spare_us_the_rewriting

        spare_us_the_rewriting(session.config)
        from pytest_llmbench.plugin.activation import activate

        activate(session.config, dispatcher)


def _launch_dispatcher(config: pytest.Config) -> Popen[bytes]:
    """First of all, so that its imports use another core while pytest collects."""
    from pytest_llmbench.engine.dispatcher.launch import launch

    process = launch()

    def dismiss() -> None:
        with contextlib.suppress(OSError), process:
            process.kill()

    config.add_cleanup(dismiss)
    return process


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    """A skill scenario's fixture may hold tests, which are not the project's."""
    if collection_path.name not in ("base", "change") or len(collection_path.parents) < 4:
        return None
    scenario, skill, evals, root = collection_path.parents[:4]
    is_scenario = evals.name == "evals" and (scenario / "expectations.yaml").is_file()
    return (is_scenario and (root / "skills" / skill.name).is_dir()) or None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not file_path.name.endswith((".llm.yaml", ".llm.yml")):
        return None
    from pytest_llmbench.plugin.items import YamlFile

    return YamlFile.from_parent(parent, path=file_path)


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if not config.pluginmanager.has_plugin(EXECUTION):
        for item in items:
            if any(mark.name == "llm_case" for mark in item.own_markers):
                item.add_marker(pytest.mark.skip(SKIP_REASON))


@pytest.fixture
def llm_trial() -> None:
    """Internal: the parameter by which a case is expanded for each model."""


@pytest.fixture
def reply(request: pytest.FixtureRequest, llm_trial: object) -> Reply:
    """The model's reply to the prompt of `@case`. Score it with `reply.check(...)` or `assert`."""
    return cast("Reply", _subject(request))


@pytest.fixture
def chat(request: pytest.FixtureRequest, llm_trial: object) -> Chat:
    """A conversation with the model: `chat.ask(...)` returns a reply, and keeps the history."""
    return cast("Chat", _subject(request))


def _subject(request: pytest.FixtureRequest) -> object:
    execution = request.config.pluginmanager.get_plugin(EXECUTION)
    if execution is None:
        pytest.skip(SKIP_REASON)
    return execution.begin(request.node, request)
