"""Expanding cases into trials, and refusing a collection that could give no answer."""

import inspect
import traceback
from collections.abc import Generator
from dataclasses import replace
from typing import Any

import pytest

from pytest_llmbench.analysis.baseline import Pairing
from pytest_llmbench.cases.case import Case, repeated_id
from pytest_llmbench.display import plural
from pytest_llmbench.engine.fit import check_columns, check_judge, deselected_checks
from pytest_llmbench.engine.plan import Plan, TrialCase, demands_of, deselected, keyword_hints, planned_trials
from pytest_llmbench.errors import Problems, UserError
from pytest_llmbench.plugin.functions import PARAM, case_of, spec_of, subjects_of
from pytest_llmbench.plugin.internals import has_workers, is_marked_to_skip, skipping_traceback
from pytest_llmbench.plugin.items import CatalogFile
from pytest_llmbench.plugin.options import SKIP_REASON
from pytest_llmbench.plugin.selection import leave_out_added_cases, put_in_order, select
from pytest_llmbench.plugin.setup import PLAN, TRIAL, Activity, Setup, as_usage_error, file_of, trials


class Collection:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._found: list[Case] = []
        self._skipped_files: list[str] = []
        self._lacks_a_model = False

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, pytest.CollectReport, Any]:
        report = yield
        if report.skipped and isinstance(collector, pytest.Module) and _has_cases(report):
            self._skipped_files.append(f"{collector.nodeid} ({report.longrepr[2]})")  # type: ignore[index]
        if isinstance(collector, pytest.Session) and collector.config.option.llm_catalog and report.passed:
            from pytest_llmbench.cases.catalog import catalog_files

            report.result += [CatalogFile.of(collector, path) for path in catalog_files()]
        if isinstance(collector, pytest.Session) and self._setup.bench and report.passed:
            from pytest_llmbench.plugin.skills import Scenarios

            report.result.append(Scenarios.from_parent(collector, name="evals", nodeid="evals"))
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_pycollect_makeitem(
        self, collector: pytest.Collector, name: str, obj: object
    ) -> Generator[None, Any, Any]:
        made = yield
        marks = vars(obj).get("pytestmark", ()) if inspect.isfunction(obj) and made is None else ()
        is_local = marks and obj.__module__ == collector.module.__name__  # type: ignore[attr-defined]
        if is_local and not name.startswith("_") and any(mark.name == "llm_case" for mark in marks):
            raise collector.CollectError(f"{collector.nodeid}: the case {name} would never run; name it test_{name}")
        return made

    @pytest.hookimpl(trylast=True)
    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        subjects = subjects_of(metafunc.definition)
        if subjects:
            # Last of all the fixtures, so that one that skips or fails sends nothing.
            metafunc.fixturenames.sort(key=lambda name: name in subjects)
            spec = spec_of(metafunc.definition)
            params = self._setup.family_params if spec and spec.generate else self._setup.params
            params = self._setup.logged_params if spec and spec.reply is not None else params
            metafunc.parametrize(PARAM, params, ids=[param.label or pytest.HIDDEN_PARAM for param in params])

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[pytest.Item]) -> Generator[None]:
        with as_usage_error():
            self._attach(items)
            if self._setup.origin.cases is not None:
                leave_out_added_cases(config, items, self._setup.origin.cases)
            self._found = [trial.case for _, trial in trials(items)]
            select(config, items)
        yield
        if self._setup.activity is not Activity.SELFCHECK and self._setup.settings.models:
            self._skip_those_without_a_model(items)
        put_in_order(items, self._setup)

    def _skip_those_without_a_model(self, items: list[pytest.Item]) -> None:
        """In a run of logged replies alone."""
        for item, trial in list(trials(items)):
            if trial.param.model is None:
                self._lacks_a_model = True
                item.add_marker(pytest.mark.skip(SKIP_REASON))
                del item.stash[TRIAL]

    def _attach(self, items: list[pytest.Item]) -> None:
        problems = Problems()
        for item in items:
            if isinstance(item, pytest.Function):
                with problems.gather():
                    self._attach_function(item)
        first: dict[tuple[str, str], Case] = {}
        for item, trial in trials(items):
            if item.config.option.keyword:
                item.extra_keyword_matches |= trial.case.keywords
            if (other := first.setdefault((trial.case.id, trial.param.label), trial.case)) is not trial.case:
                problems.add(repeated_id(trial.case, other))
        problems.raise_any()

    def _attach_function(self, item: pytest.Function) -> None:
        param: Any = item.callspec.params.get(PARAM) if hasattr(item, "callspec") else None
        if param:
            case, needs_fixtures = case_of(item, None)
            item.stash[TRIAL] = TrialCase(case, param, file_of(item.parent), needs_fixtures=needs_fixtures)
        elif spec_of(item) and not subjects_of(item):
            place = f"{item.location[0]}:{(item.location[1] or 0) + 1}"
            raise UserError(f"{place}: a case must take the reply or chat fixture, and no other fixture may hide it")

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self, session: pytest.Session) -> Generator[None, object, object]:
        outcome = yield
        if self._setup.activity is not Activity.IDLE and not has_workers(session.config):
            with as_usage_error():
                self._check_selection(session)
        self._found = []
        return outcome

    def _check_selection(self, session: pytest.Session) -> None:
        config, question = session.config, self._setup.question
        if session.testsfailed and not config.option.continue_on_collection_errors:
            if hasattr(config, "workerinput"):  # xdist would go on with the files that did load
                raise UserError(f"{plural(session.testsfailed, 'error')} during collection, so nothing was sent")
            return
        selected = {item.nodeid: trial for item, trial in trials(session.items)}
        if self._setup.has_no_models and (self._lacks_a_model or not selected):
            is_asked = config.option.llm_min_score is not None or config.option.llm_baseline is not None
            if is_asked or (selected and question.is_gated):
                others = "; --llm-models=logged gates the logged replies alone" * bool(selected)
                raise UserError(f"a gate needs --llm-models, or it would pass without a case having run{others}")
            if not selected:
                return
        if not selected and self._lacks_a_model:
            raise UserError("no selected case has a logged `reply`; name the models that are to answer them")
        if not selected and (self._found or getattr(config.option, "lf", False)):
            raise UserError("no cases are selected; check -k, -m and --lf, and see the cases with --llm-list")
        if not selected:
            raise UserError(
                "no cases were found; add --llm-catalog for the bundled ones, or start your own with llmbench init"
            )
        left_out = deselected(self._found, [trial.case for trial in selected.values()])
        selection = replace(self._setup.selection, deselected=left_out, skipped_files=self._skipped_files)
        if self._setup.activity is not Activity.SELFCHECK:
            check_columns(list(selected.values()), self._setup.settings)
            selection = replace(
                selection, deselected_checks=deselected_checks(question.limits, self._found, selected.values())
            )
        if self._setup.activity is Activity.SCORE:
            check_judge(selected.values(), self._setup.settings)
        has_trials = question.models and (question.baseline or self._setup.activity is Activity.SCORE)
        by = self._setup.settings.slices
        if any(trial.case.solver for trial in selected.values()) and {"level", "difficulty"}.isdisjoint(by):
            by = (*by, "level")  # so that a user sees where each model gives way
        planned = planned_trials(selected, question.baseline, by) if has_trials else {}
        demands = demands_of(
            trial for item, trial in trials(session.items) if trial.is_episode and not is_marked_to_skip(item)
        )
        config.stash[PLAN] = Plan(planned, selection, keyword_hints(config.option.keyword, self._found), demands)
        if question.baseline and (gated := [trial for trial in planned.values() if trial.faces_the_gate]):
            pairing = Pairing(question.baseline, gated, selection, is_whole=False)
            pairing.check_usable([judge.name for judge in self._setup.settings.judges])


def _has_cases(report: pytest.CollectReport) -> bool:
    """Whether a module that skipped itself imports us, there or further on."""
    frames = traceback.walk_tb(skipping_traceback(report))
    return any(
        name.startswith("pytest_llmbench")
        for frame, _ in frames
        if frame.f_code.co_name == "<module>"
        for name in frame.f_code.co_names
    )
