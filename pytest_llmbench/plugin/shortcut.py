"""A shorter way through pytest for a YAML case between two others of its file.

Such an item has no fixtures, its file is set up already and stays so, and none of the user's code runs in it.
Capturing output and logs around its three phases would take a third of a quick run's time. Its reports are the same,
but one of a setup or a teardown that passed is made only if somebody would read it.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import pytest

from pytest_llmbench.plugin.execution import Execution
from pytest_llmbench.plugin.internals import is_foreign
from pytest_llmbench.plugin.items import CaseItem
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
        def report(call: pytest.CallInfo[None]) -> None:
            if call.excinfo:
                made = way.hooks.pytest_runtest_makereport(item=item, call=call)
            else:
                made = self._execution.with_its_result(item, call, pytest.TestReport.from_item_and_call(item, call))
            way.hooks.pytest_runtest_logreport(report=made)

        def score() -> None:
            with self._execution.scoring(item):
                item.runtest()

        setup = pytest.CallInfo.from_call(item.setup, "setup", _ENDS_THE_SESSION)
        if is_reported := bool(setup.excinfo or way.reports_setup):
            report(setup)
        if not setup.excinfo:
            report(pytest.CallInfo.from_call(score, "call", _ENDS_THE_SESSION))
        if way.reports_teardown:
            teardown = pytest.CallInfo.from_call(item.teardown, "teardown", _ENDS_THE_SESSION)
            teardown.duration += 0 if is_reported else setup.duration  # JUnit's time has the wait for the reply
            report(teardown)


def _way_for(item: CaseItem) -> _Way | None:
    """None where a mark, an option, a conftest or another plugin has a part in those phases."""
    hooks, option = item.ihook, item.config.option

    def hooked_to(names: Iterable[str]) -> list[Any]:
        return [each for name in names for each in getattr(hooks, name).get_hookimpls()]

    protocols = [each for each in hooked_to(["pytest_runtest_protocol"]) if not (each.wrapper or each.hookwrapper)]
    is_watched = option.setupshow or getattr(option, "usepdb", False) or any(item.iter_markers())
    if is_watched or any(is_foreign(each.function) for each in [*hooked_to(_OPEN_TO_OTHERS), *protocols]):
        return None
    is_heard = option.durations is not None or any(is_foreign(each.function) for each in hooked_to(_LISTENING))
    return _Way(hooks, is_heard, is_heard or bool(getattr(option, "xmlpath", None)))
