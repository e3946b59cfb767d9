"""Running a trial's item: its reply comes in the setup phase, its score in the call, and its result on the report."""

import contextlib
import functools
import warnings
from collections.abc import Generator, Mapping
from dataclasses import dataclass
from typing import NoReturn

import pytest

from pytest_llmbench.analysis.baseline import Pairing
from pytest_llmbench.cases.selfcheck import Body
from pytest_llmbench.display import clip, printable
from pytest_llmbench.engine.engine import Link
from pytest_llmbench.engine.trial_runner import TrialRunner
from pytest_llmbench.errors import Unavailable, UserError
from pytest_llmbench.plugin.functions import body_of, case_of, has_fixture_of_the_reply
from pytest_llmbench.plugin.internals import as_exception, skip_item
from pytest_llmbench.plugin.items import CaseItem
from pytest_llmbench.plugin.lookahead import LookAhead
from pytest_llmbench.plugin.setup import PLAN, TRIAL, Setup, trials
from pytest_llmbench.records.codec import encode
from pytest_llmbench.records.completion import NoReply, Reason
from pytest_llmbench.records.result import Result
from pytest_llmbench.records.trial import Trial
from pytest_llmbench.sandbox.job import SandboxError
from pytest_llmbench.scoring.grading import CaseOver

RESULT_ATTRIBUTE = "llmbench_result"
_PROPERTIES = ("score", "final_score", "status", "model", "case")


def prepare(item: pytest.Item, request: pytest.FixtureRequest | None) -> NoReply | None:
    """Finish the case with its fixtures, and prove its toolchains. Returns why it cannot run."""
    if (trial := item.stash.get(TRIAL, None)) is None:
        pytest.fail("take reply or chat as an argument of the test, so that it runs for each model", pytrace=False)
    try:
        if trial.needs_fixtures and isinstance(item, pytest.Function):
            trial.case = case_of(item, request.getfixturevalue if request else None)[0]
        trial.prove()
    except Unavailable as missing:
        return NoReply(str(missing), Reason.UNSUPPORTED)
    except (SandboxError, UserError) as error:
        return NoReply(str(error), Reason.STOPPED if isinstance(error, SandboxError) else Reason.FAILED)
    return None


def end_without_score(message: str, is_skip: bool) -> NoReturn:
    if is_skip:
        skip_item(printable(message))
    pytest.fail(printable(message), pytrace=False)


@dataclass
class _Current:
    """`error` is that of a subtest."""

    item: pytest.Item
    runner: TrialRunner
    result: Result | None = None
    error: BaseException | None = None
    is_in_the_test: bool = False


class Execution:
    def __init__(self, setup: Setup, link: Link) -> None:
        self._setup, self._link = setup, link
        self._look_ahead = LookAhead([], link, setup.settings)
        self._planned: Mapping[str, Trial] = {}
        self._pairing: Pairing | None = None
        self._wrong: dict[str, Result] = {}
        self._current: _Current | None = None

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        if plan := session.config.stash.get(PLAN, None):  # xdist's controller has none
            self._planned = plan.trials
            self._link.plan(plan)
            items = [item for item, _ in trials(session.items)]
            self._look_ahead = LookAhead(items, self._link, self._setup.settings)
            self._look_ahead.release(None)
            gated = [trial for trial in plan.trials.values() if trial.faces_the_gate]
            if (baseline := self._setup.question.baseline) and baseline.replies and gated:
                self._pairing = Pairing(baseline, gated, plan.selection, is_whole=True)
        return (yield)

    def _start(self, item: pytest.Item) -> _Current:
        own = item.stash[TRIAL]
        arguments = self._planned[item.nodeid], own, self._link, self._setup.settings, self._pairing, self._setup.marks
        if own.scenario and self._setup.bench:
            from pytest_llmbench.engine.skill_runner import SkillRunner

            return _Current(item, SkillRunner(self._setup.bench, own.scenario, *arguments))
        return _Current(item, TrialRunner(*arguments))

    def begin(self, item: pytest.Item, request: pytest.FixtureRequest | None) -> object:
        """The last step of an item's setup, so that JUnit counts a failed request as an error."""
        obstacle = prepare(item, request)
        self._current = current = self._start(item)
        if obstacle is None:
            self._look_ahead.release(item, request)
            current.runner.on_first_turn = functools.partial(self._look_ahead.first_turn, item)
        current.result = result = current.runner.unscored(obstacle) if obstacle else current.runner.begin()
        if result:
            end_without_score(result.detail, result.status == "skipped")
        return current.runner.subject

    def run(self, item: pytest.Item, body: Body) -> None:
        assert self._current is not None
        if not (runner := self._current.runner).grader.early_result:
            body(runner.subject)

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool | None:
        """A reply that is empty, refused or cut off is never shown to the checks."""
        current = self._current
        return True if current and current.item is pyfuncitem and current.runner.grader.early_result else None

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None]:
        with self.scoring(item):
            yield

    @contextlib.contextmanager
    def scoring(self, item: pytest.Item) -> Generator[None]:
        """Around an item's call. What that raises is a part of its score."""
        current, error = self._current, None
        if current is None or current.item is not item:
            yield
            return
        current.is_in_the_test = True
        try:
            # `return reply == "x"` would pass whatever it returned.
            with warnings.catch_warnings(action="error", category=pytest.PytestReturnNotNoneWarning):
                yield
        except (pytest.exit.Exception, pytest.xfail.Exception):
            raise
        except (Exception, SystemExit, CaseOver, pytest.fail.Exception) as raised:
            error = as_exception(raised)
        finally:
            current.is_in_the_test = False
        self._finish(current, error or current.error)

    def _finish(self, current: _Current, error: BaseException | None) -> None:
        item, runner = current.item, current.runner
        # A plugin may run a failed test again. A chat could then ask something else, and have better luck.
        current.result = result = self._wrong.get(item.nodeid) or runner.finish(error, lambda: _body_again(item))
        if result.status in ("error", "skipped"):
            end_without_score(result.detail, result.status == "skipped")
        if result.status == "passed":
            return
        if isinstance(item, pytest.Function):
            self._wrong[item.nodeid] = result
        message = printable(result.detail) if result.skill else runner.failure_text(result, item.config.get_verbosity())
        if result.skill or (self._setup.question.gates_the_scores and not result.must_pass):
            raise pytest.xfail.Exception(message.partition("\n")[0], pytrace=False)
        pytest.fail(message, pytrace=False)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        return self.with_its_result(item, call, (yield))

    def with_its_result(
        self, item: pytest.Item, call: pytest.CallInfo[None], report: pytest.TestReport
    ) -> pytest.TestReport:
        if TRIAL not in item.stash or call.when == "teardown" or (call.when == "setup" and not call.excinfo):
            return report
        raised = call.excinfo.value if call.excinfo else None
        if self._current and self._current.is_in_the_test:
            _take_subtest(self._current, report, raised)
            return report
        current, self._current = self._current or self._start(item), None
        if raised and not current.result and call.when == "setup":
            report = self._score_failed_fixture(current, as_exception(raised)) or report
        if report.failed and (printed := current.runner.printed):
            report.sections.append(("Captured output of the application", printable(printed)))
        if not (halt := current.runner.halt):
            _attach(item, report, current.result or current.runner.unscored(_why_it_ended(report, raised)))
        elif halt.reason is Reason.HALTED and not item.session.shouldstop:
            item.session.shouldstop = halt.message
        return report

    def _score_failed_fixture(self, current: _Current, error: BaseException) -> pytest.TestReport | None:
        """A fixture that reads the reply is a part of the check, and fails as the test itself would."""
        grader = current.runner.grader
        if not grader.replies or not (grader.early_result or grader.card.why_wrong(error)):
            return None
        ending = pytest.CallInfo.from_call(lambda: self._finish(current, error), "call")
        report = pytest.TestReport.from_item_and_call(current.item, ending)
        if ending.excinfo and isinstance(expected := ending.excinfo.value, pytest.xfail.Exception):
            report.outcome, report.wasxfail = "skipped", expected.msg or ""
        return report


def _body_again(item: pytest.Item) -> Body | None:
    """For a baseline's replies. A fixture that is made from the reply would mix this run's reply in."""
    if not isinstance(item, pytest.Function):
        return item.body if isinstance(item, CaseItem) else None
    if has_fixture_of_the_reply(item) or (body := body_of(item)) is None:
        return None

    def again(subject: object) -> None:
        try:
            body(subject)
        except (pytest.skip.Exception, pytest.xfail.Exception) as why:
            raise Unavailable(str(why)) from None

    return again


def _take_subtest(current: _Current, report: pytest.TestReport, raised: BaseException | None) -> None:
    """A case has one score, so a subtest that fails does so as the case, when that ends."""
    if raised and report.failed:
        is_fault = current.runner.grader.card.why_wrong(error := as_exception(raised)) is None
        current.error = error if is_fault or not current.error else current.error
        report.outcome, report.longrepr = "passed", None


def _attach(item: pytest.Item, report: pytest.TestReport, result: Result) -> None:
    # Only plain data crosses xdist.
    setattr(report, RESULT_ATTRIBUTE, encode(result) if hasattr(item.config, "workerinput") else result)
    item.user_properties[:] = [pair for pair in item.user_properties if pair[0] not in _PROPERTIES] + [
        _property(name, value) for name in _PROPERTIES if (value := getattr(result, name)) is not None
    ]
    report.user_properties = list(item.user_properties)
    if result.status == "error":
        # pytest and JUnit count only a failure outside the call as an error, and no xfail mark may hide one.
        report.when, report.outcome = "setup", "failed"
        vars(report).pop("wasxfail", None)


@functools.lru_cache(maxsize=256, typed=True)
def _property(name: str, value: object) -> tuple[str, object]:
    return name, printable(value) if isinstance(value, str) else value


def _why_it_ended(report: pytest.TestReport, raised: BaseException | None) -> NoReply:
    """For an item that a mark, a fixture or its own `pytest.skip` ended."""
    if report.skipped and isinstance(raised, pytest.skip.Exception | pytest.xfail.Exception):
        return NoReply(clip(str(raised), 300), Reason.UNSUPPORTED)
    return NoReply(f"the case could not be set up: {type(raised).__name__}: {clip(str(raised), 300)}")
