"""The engine, joined to pytest in the process that leads the run: it gets the results from the items' reports."""

import signal
import threading
from collections.abc import Generator
from subprocess import Popen

import pytest

from pytest_llmbench.config.keys import Keys
from pytest_llmbench.display import printable
from pytest_llmbench.engine.engine import Engine
from pytest_llmbench.errors import UserError
from pytest_llmbench.plugin.command import new_record
from pytest_llmbench.plugin.ending import Ending
from pytest_llmbench.plugin.execution import RESULT_ATTRIBUTE
from pytest_llmbench.plugin.internals import is_crash
from pytest_llmbench.plugin.progress import Progress
from pytest_llmbench.plugin.setup import Setup
from pytest_llmbench.records.codec import decode
from pytest_llmbench.records.completion import NoReply
from pytest_llmbench.records.result import Result, hits_text
from pytest_llmbench.reports.executive import with_executive_summary
from pytest_llmbench.reports.report import Report
from pytest_llmbench.reports.skills import run_name
from pytest_llmbench.scoring.status import unscored


class Controller:
    def __init__(self, config: pytest.Config, setup: Setup, keys: Keys, dispatcher: Popen[bytes] | None) -> None:
        self._config, self._keys = config, keys
        self.ending = Ending(config, keys)
        self.engine = Engine(
            setup.project,
            setup.origin,
            new_record(config, setup, keys),
            setup.question,
            keys,
            dispatcher,
            may_stop=bool(config.option.maxfail or getattr(config.option, "stepwise", False)),
            import_paths=[str(config.rootpath), str(config.invocation_params.dir)],
        )
        config.add_cleanup(self.engine.close)
        if (ctrl_break := getattr(signal, "SIGBREAK", None)) and threading.current_thread() is threading.main_thread():
            signal.signal(ctrl_break, signal.default_int_handler)  # how the dashboard cancels a run on Windows
        self._progress: Progress | None = None
        self._session: pytest.Session | None = None
        self._is_gate_uncounted = setup.question.is_gated

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        self._session, engine = session, self.engine
        if self._config.pluginmanager.has_plugin("terminalreporter"):
            self._progress = Progress(engine.client, 2 if self.ending.takes_standard_output else 1)
        try:
            outcome = yield
            if self._config.option.llm_executive_summary:
                report = Report(engine.results.run, engine.summary(), engine.store)
                engine.results.run = with_executive_summary(report, engine.settings.judges, engine)
            return outcome
        finally:
            engine.client.close()
            if self._progress:
                self._progress.stop()
            if engine.results.planned:
                self._conclude(session)
            elif engine.client.fatal:
                raise pytest.UsageError(printable(engine.client.fatal))

    def _conclude(self, session: pytest.Session) -> None:
        run, summary = self.engine.concluded()
        if self.engine.client.fatal:
            self.ending.problems.add(UserError(self.engine.client.fatal))
        with self.ending.problems.gather():
            self.engine.results.close(run)
            self.engine.keep_the_baselines_side(summary)
        self.ending.publish(session, Report(run, summary, self.engine.store))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logstart(self) -> None:
        if self._session and self._is_gate_uncounted and self.engine.results.planned:
            # Not sooner, since xdist sets the count when its workers have collected.
            self._session.testscollected += 1
            self._is_gate_uncounted = False
        if self._progress:
            self._progress.erase()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None]:
        self.pytest_runtest_logstart()
        # A user's own check may raise with a key in its message.
        if self._keys.secrets and report.failed and (text := self._keys.redact(shown := report.longreprtext)) != shown:
            report.longrepr = text
        if result := self._result_of(report):
            self.engine.add(result)
            self.ending.explained_by_us.update([report.nodeid] * (result.flag == "stopped"))
        yield
        if result and result.skill and (reporter := self._config.pluginmanager.get_plugin("terminalreporter")):
            reporter.write(" ")  # under -q, pytest's own mark stands on the same line
            reporter.write_line(printable(f"{run_name(result)}: {hits_text([result])}"))
        if report.failed and self._session and (self._session.shouldfail or self._session.shouldstop):
            self.engine.client.halt("the run is stopping")

    def _result_of(self, report: pytest.TestReport) -> Result | None:
        if data := vars(report).pop(RESULT_ATTRIBUTE, None):
            return data if isinstance(data, Result) else decode(Result, data)
        if is_crash(report) and (trial := self.engine.results.planned.get(report.nodeid)):
            return unscored(trial, NoReply("the xdist worker crashed on this case"))
        return None
