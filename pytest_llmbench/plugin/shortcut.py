"""A shorter way through pytest for a YAML case between two others of its file.

Such an item has no fixtures, its file is set up already and stays so, and none of the user's code runs in it.
Capturing output and logs around its three phases would take a third of a quick run's time. Its reports are the same,
but one of a setup or a teardown that passed is made only if somebody would read it.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import pytest

from pytest_llmbench.plugin.execution import Execution
from pytest_llmbench.plugin.internals import is_foreign
from pytest_llmbench.plugin.items import CaseItem
from pytest_llmbench.plugin.junit import PACKED_JUNIT, PackedJUnit
from pytest_llmbench.plugin.setup import TRIAL

_OPEN_TO_OTHERS = (
    *(f"pytest_runtest_{phase}" for phase in ("setup", "call", "teardown", "makereport")),
    "pytest_exception_interact",
    "pytest_llmbench_evaluators",
    "pytest_llmbench_task_types",
)
_LISTENING = ("pytest_runtest_logreport", "pytest_report_teststatus")
_ENDS_THE_SESSION = (pytest.exit.Exception, KeyboardInterrupt)


class _Way(NamedTuple):
    """Through the items of one file."""

    hooks: Any
    reports_setup: bool
    reports_teardown: bool
    log_a_pass: Callable[[pytest.TestReport, float], None] | None
    """In one step, given the seconds of its setup."""


class Shortcut:
    def __init__(self, execution: Execution) -> None:
        self._execution = execution
        self._last_parent: object = None
        self._ways: dict[object, _Way | None] = {}

    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool | None:
        last_parent, self._last_parent = self._last_parent, item.parent
        is_between = nextitem is not None and last_parent is item.parent is nextitem.parent
        if not (is_between and isinstance(item, CaseItem) and not item.own_markers):
            return None
        if item.parent not in self._ways:
            self._ways[item.parent] = _way_for(item)
        if (way := self._ways[item.parent]) is None:
            return None
        way.hooks.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        self._run(item, way)
        way.hooks.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        del item.stash[TRIAL]  # nothing here runs it again, so its memory can go to the results
        return True

    def _run(self, item: CaseItem, way: _Way) -> None:
        def report_of(call: pytest.CallInfo[None]) -> Any:
            if call.excinfo:
                return way.hooks.pytest_runtest_makereport(item=item, call=call)
            return self._execution.with_its_result(item, call, pytest.TestReport.from_item_and_call(item, call))

        def score() -> None:
            with self._execution.scoring(item):
                item.runtest()

        setup = pytest.CallInfo.from_call(item.setup, "setup", _ENDS_THE_SESSION)
        if is_reported := bool(setup.excinfo or way.reports_setup):
            way.hooks.pytest_runtest_logreport(report=report_of(setup))
        if not setup.excinfo:
            report = report_of(pytest.CallInfo.from_call(score, "call", _ENDS_THE_SESSION))
            if report.passed and way.log_a_pass:
                way.log_a_pass(report, setup.duration)
                return
            way.hooks.pytest_runtest_logreport(report=report)
        if way.reports_teardown:
            teardown = pytest.CallInfo.from_call(item.teardown, "teardown", _ENDS_THE_SESSION)
            teardown.duration += 0 if is_reported else setup.duration  # JUnit's time has the wait for the reply
            way.hooks.pytest_runtest_logreport(report=report_of(teardown))


def _way_for(item: CaseItem) -> _Way | None:
    """None where a mark, an option, a conftest or another plugin has a part in those phases."""
    hooks, option = item.ihook, item.config.option

    def hooked_to(names: Iterable[str]) -> list[Any]:
        return [each for name in names for each in getattr(hooks, name).get_hookimpls()]

    protocols = [each for each in hooked_to(["pytest_runtest_protocol"]) if not (each.wrapper or each.hookwrapper)]
    is_watched = option.setupshow or getattr(option, "usepdb", False) or any(item.iter_markers())
    if is_watched or any(is_foreign(each.function) for each in [*hooked_to(_OPEN_TO_OTHERS), *protocols]):
        return None
    is_shown = item.config.pluginmanager.has_plugin("terminalreporter")
    is_timed = option.durations is not None or (is_shown and item.config.getini("console_output_style") == "times")
    if is_timed or any(is_foreign(each.function) for each in hooked_to(_LISTENING)):
        return _Way(hooks, True, True, None)
    junit: PackedJUnit | None = item.config.pluginmanager.get_plugin(PACKED_JUNIT)
    log_a_pass = junit.logger_of_passes(hooks.pytest_runtest_logreport) if junit else None
    return _Way(hooks, False, bool(getattr(option, "xmlpath", None)), log_a_pass)
