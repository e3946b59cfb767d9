"""All that we know of pytest and xdist beyond their documented interfaces."""

import functools
import sys
import traceback
from collections.abc import Callable, Mapping, MutableMapping, Sequence
from pathlib import Path
from types import TracebackType
from typing import Any, NoReturn, Protocol
from xml.etree.ElementTree import Element

import pytest
from _pytest.junitxml import bin_xml_escape, mangle_test_address, xml_key
from _pytest.mark.structures import NodeKeywords
from _pytest.skipping import evaluate_skip_marks, evaluate_xfail_marks

# These fail a test for reasons that say nothing about the reply: a timeout, or an async test with no plugin for it.
_FAIL_FOR_THEMSELVES = ("pytest_timeout", "_pytest.python", "_pytest.fixtures")


def fixtures_of(node: Any) -> Mapping[str, pytest.FixtureDef[Any]]:
    """The fixture in force under each name, for a function item or its definition."""
    return {name: found[-1] for name, found in node._fixtureinfo.name2fixturedefs.items() if found}


def arguments_of(item: pytest.Function) -> Sequence[str]:
    return item._fixtureinfo.argnames


def is_pytests_own(function: Any, fixture_name: str = "") -> bool:
    """pytest wraps a user's `setup_module` and the like in fixtures of its own."""
    return function.__module__.startswith("_pytest") and not fixture_name.startswith("_xunit")


def is_foreign(function: Any, fixture_name: str = "") -> bool:
    """Neither pytest's nor ours."""
    return not (is_pytests_own(function, fixture_name) or function.__module__.startswith("pytest_llmbench"))


def is_marked_to_skip(item: pytest.Item) -> bool:
    if not any(mark.name in ("skip", "skipif", "xfail") for mark in item.iter_markers()):
        return False
    try:
        expected_failure = evaluate_xfail_marks(item)
        return bool(evaluate_skip_marks(item) or (expected_failure and not expected_failure.run))
    except (Exception, pytest.fail.Exception):
        return True  # the item's own setup will report the broken mark


def new_keywords(item: pytest.Item) -> MutableMapping[str, Any]:
    return NodeKeywords(item)


def skip_item(reason: str) -> NoReturn:
    """The skip is reported at the item's own place."""
    raise pytest.skip.Exception(reason, _use_item_location=True)


def as_exception(raised: BaseException) -> BaseException:
    """`pytest.fail` is a failed assertion, unless pytest or a plugin called it."""
    if not isinstance(raised, pytest.fail.Exception):
        return raised
    modules = [frame.f_globals.get("__name__") for frame, _ in traceback.walk_tb(raised.__traceback__)]
    caller = next((module for module in reversed(modules) if module != "_pytest.outcomes"), None)
    error = RuntimeError(raised) if caller in _FAIL_FOR_THEMSELVES else AssertionError(raised)
    return error.with_traceback(raised.__traceback__)


def skipping_traceback(report: pytest.CollectReport) -> TracebackType | None:
    """pytest takes the call off the report only when all hooks have seen it."""
    call = getattr(report, "call", None)
    return call.excinfo.tb if call and call.excinfo else None


def print_to_standard_error(config: pytest.Config) -> None:
    """All that pytest itself prints, so that a report can be piped."""
    if config.pluginmanager.has_plugin("terminalreporter"):
        config.get_terminal_writer()._file = sys.stderr


def has_workers(config: pytest.Config) -> bool:
    return config.pluginmanager.has_plugin("dsession")


def is_crash(report: pytest.TestReport) -> bool:
    """xdist's report of the item on which a worker died."""
    return str(report.when) == "???"


def spare_us_the_rewriting(config: pytest.Config) -> None:
    """pytest compiles a plugin's modules afresh to explain their asserts, which costs seconds in each new environment.

    Only the catalog's asserts are ever shown.
    """
    hook: Any = config.pluginmanager.rewrite_hook
    marked: set[str] = getattr(hook, "_must_rewrite", set())
    if ours := {name for name in marked if name.startswith("pytest_llmbench") and "catalog" not in name}:
        hook._must_rewrite = marked - ours | {"pytest_llmbench.catalog"}
        hook._marked_for_rewrite_cache.clear()


class JUnitEntry(Protocol):
    def to_xml(self) -> Element: ...


class JUnitLog:
    """What pytest gathers for `--junitxml`. It writes its `entries` in their order, as the session finishes."""

    def __init__(self, config: pytest.Config, log: Any) -> None:
        self._config, self._log = config, log
        self.path = Path(log.logfile)
        self.entries: list[JUnitEntry] = log.node_reporters_ordered
        self.has_default_form = (log.family, log.logging, log.report_duration) == ("xunit2", "no", "total")

    @classmethod
    def of(cls, config: pytest.Config) -> "JUnitLog | None":
        return cls(config, config.stash[xml_key]) if xml_key in config.stash else None

    def open_entries(self) -> set[JUnitEntry]:
        return set(self._log.node_reporters.values())

    def names_of(self, nodeid: str) -> tuple[str, str]:
        """An entry's `classname` and `name`."""
        *parents, name = mangle_test_address(nodeid)
        return ".".join([self._log.prefix, *parents] if self._log.prefix else parents), self.legal(name)

    @staticmethod
    def legal(value: object) -> str:
        return bin_xml_escape(value)

    def count_a_pass(self) -> None:
        self._log.add_stats("passed")

    def to_all_others(self, hook: Any) -> Any:
        """The same hook, less the log's part in it."""
        others = [each for each in hook.get_hookimpls() if each.plugin is not self._log]
        return lambda **arguments: self._config.pluginmanager._hookexec(hook.name, others, arguments, False)

    def after_writing(self, amend: Callable[[], None]) -> None:
        """At once, since the very next hook may read the file. Also where a plugin calls the log's method itself."""
        hooks = self._config.hook.pytest_sessionfinish.get_hookimpls()
        hook: Any = next(each for each in hooks if each.plugin is self._log)
        write = hook.function

        @functools.wraps(write)
        def write_and_amend(*arguments: object) -> None:
            write(*arguments)
            amend()

        hook.function = self._log.pytest_sessionfinish = write_and_amend
