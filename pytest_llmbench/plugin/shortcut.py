"""A shorter way through pytest for a YAML case between two others of its file.

Such an item has no fixtures, its file is set up already and stays so, and none of the user's code runs in it.
Capturing output and logs around its three phases would take a third of a quick run's time. Its reports are the same.
"""

from collections.abc import Callable
from typing import Literal

import pytest

from pytest_llmbench.plugin.execution import Execution
from pytest_llmbench.plugin.internals import is_pytests_own
from pytest_llmbench.plugin.items import CaseItem
from pytest_llmbench.plugin.setup import TRIAL

_OPEN_TO_OTHERS = (
    *(f"pytest_runtest_{phase}" for phase in ("setup", "call", "teardown", "makereport")),
    "pytest_exception_interact",
    "pytest_llmbench_evaluators",
    "pytest_llmbench_task_types",
)


class Shortcut:
    def __init__(self, execution: Execution) -> None:
        self._execution = execution
        self._last_parent: object = None
        self._is_open: dict[object, bool] = {}

    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool | None:
        last_parent, self._last_parent = self._last_parent, item.parent
        is_between = nextitem is not None and last_parent is item.parent is nextitem.parent
        if not (is_between and isinstance(item, CaseItem) and not item.own_markers and self._is_open_to(item)):
            return None
        hooks = item.ihook

        def phase(when: Literal["setup", "call", "teardown"], work: Callable[[], None]) -> bool:
            call = pytest.CallInfo.from_call(work, when, reraise=(pytest.exit.Exception, KeyboardInterrupt))
            if call.excinfo or when == "call":
                hooks.pytest_runtest_logreport(report=hooks.pytest_runtest_makereport(item=item, call=call))
            else:
                hooks.pytest_runtest_logreport(report=pytest.TestReport.from_item_and_call(item, call))
            return call.excinfo is None

        def run() -> None:
            with self._execution.scoring(item):
                item.runtest()

        hooks.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        if phase("setup", item.setup):
            phase("call", run)
        phase("teardown", item.teardown)
        hooks.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        del item.stash[TRIAL]  # nothing here runs it again, so its memory can go to the results
        return True

    def _is_open_to(self, item: pytest.Item) -> bool:
        """Not where a mark, an option, a conftest or another plugin has a part in those phases."""
        if item.parent not in self._is_open:
            hooks, option = item.ihook, item.config.option
            taking_part = [each for name in _OPEN_TO_OTHERS for each in getattr(hooks, name).get_hookimpls()]
            taking_part += [
                each for each in hooks.pytest_runtest_protocol.get_hookimpls() if not (each.wrapper or each.hookwrapper)
            ]
            is_watched = option.setupshow or getattr(option, "usepdb", False) or any(item.iter_markers())
            self._is_open[item.parent] = not is_watched and all(
                is_pytests_own(each.function) or each.function.__module__.startswith("pytest_llmbench")
                for each in taking_part
            )
        return self._is_open[item.parent]
