"""Earlier runs, stored or in a file, made ready to be compared: by today's formulas, as far as their data tells."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from pytest_llmbench.analysis.baseline import Baseline, Pairing
from pytest_llmbench.analysis.missing import unrun_trials
from pytest_llmbench.analysis.selection import Extent, Selection
from pytest_llmbench.analysis.summary import Question, Summary, summarise
from pytest_llmbench.engine.marks import Marks, with_marks
from pytest_llmbench.engine.results_file import read_results
from pytest_llmbench.engine.store.store import Store
from pytest_llmbench.errors import UserError
from pytest_llmbench.inputs.files import shown
from pytest_llmbench.project import find_project
from pytest_llmbench.records.codec import from_data
from pytest_llmbench.records.completion import Completion
from pytest_llmbench.records.result import SCORING, Result, by_model
from pytest_llmbench.records.run import RunRecord
from pytest_llmbench.records.trial import TrialId
from pytest_llmbench.scoring.judged_score import judged_score
from pytest_llmbench.scoring.reply import Reply

_BIASED = "is a --lf run, which is a biased sample and cannot be compared"
_SELECTS = re.compile(r" -[km]|::| --(?:deselect|llm-(?:case|category|subcategory|scenario|resume))")


def read_earlier(
    reference: str, store_folder: Path, base: Path, needs_reply: Callable[[Result], bool] | None = None
) -> Baseline:
    """A run's id, `last`, or a file written by `--llm-json`. By default with the replies that may score otherwise."""
    needs = needs_reply or _may_score_otherwise
    path = base / reference
    if reference != "last" and (path.is_file() or path.suffix or len(Path(reference).parts) > 1):
        marked = Marks.of(find_project(store_folder.parent).root).by_case
        return _from_file(path, lambda result: result.case in marked or needs(result))
    with closing(Store(store_folder, create=False)) as store:
        run = store.find(reference)
        if run.partial:
            raise UserError(f"run {run.id} {_BIASED}")
        results = with_marks(store.results(run.id), store, run)
        replies = {
            result.id: [store.completion(run.replies_of, key) for key in result.keys]
            for result in results
            if result.keys and needs(result)
        }
        extent = Extent(store.unrun(run, results), bool(run.stopped_early), selection_of(vars(run)), run.dropped)
    return Baseline(run.id, list(map(by_todays_formulas, results)), extent, run.id, replies)


def _from_file(path: Path, needs_its_reply: Callable[[Result], bool]) -> Baseline:
    found = read_results(path)
    run, results = found.run, found.results
    if run.get("partial"):
        raise UserError(f"{shown(path)} {_BIASED}")
    is_unexplained = run.get("complete") is False and not any(result.is_missing for result in results)
    count = run["missing"] if isinstance(run.get("missing"), int) else int(is_unexplained)
    wanted = {result.id for result in results if needs_its_reply(result)}
    replies = {trial: turns for trial, turns in found.replies.items() if trial in wanted}
    unrun = unrun_trials(results, list(by_model(results)), count)
    extent = Extent(unrun, bool(run.get("stopped_early")), selection_of(run), run.get("dropped") or ())
    results = list(map(by_todays_formulas, results))
    return Baseline(shown(path), results, extent, str(run.get("id")), replies, has_only_text=found.format == 1)


def _may_score_otherwise(result: Result) -> bool:
    """Edited checks can only raise a baseline's score, and nothing lifts a reply that could not be graded."""
    return not result.flag and (result.scoring < SCORING or result.score != 1)


def selection_of(run: Mapping[str, Any]) -> Selection:
    """A run of format 1 has only its command to show it."""
    if isinstance(run.get("selection"), dict):
        return from_data(Selection, run["selection"])
    command = str(run.get("command"))
    level = re.search(r"--llm-difficulty[= ](\w+)", command)
    return Selection(
        has_own_paths=True, is_by_name=bool(_SELECTS.search(command)), difficulty=level[1] if level else None
    )


def last_baseline(store: Store, is_alike: Callable[[RunRecord], bool], other_than: Collection[str]) -> str:
    """`last` is never a run that failed its gate. A whole run of the same cases comes before any other."""
    runs = [run for run in store.runs() if run.id not in other_than and _may_be_a_baseline(run, store)]
    if not runs:
        raise UserError(
            "no stored run can be the baseline `last`, which passes over those that failed their gate or are still "
            "going; name a run by its id (see llmbench runs), or make one without --llm-baseline"
        )
    return max(runs, key=lambda run: (is_alike(run), run.complete and not run.stopped_early)).id


def _may_be_a_baseline(run: RunRecord, store: Store) -> bool:
    has_gate = not run.options.keys().isdisjoint(["llm_baseline", "llm_min_score"]) or any(
        run.settings.get("limits", {}).values()
    )
    has_passed = run.gate["passed"] if run.gate else not has_gate
    return has_passed and not run.is_draft and not run.partial and store.state_of(run) != "running"


def by_todays_formulas(result: Result) -> Result:
    """A result of scoring 1 has all that the typed and the judged score are made of, so it needs no checks."""
    if result.scoring > 1:
        return result
    if result.status == "skipped" and result.detail in (f"{result.model} takes no {it}" for it in ("tools", "images")):
        return result.but(flag="ruled_out")
    if result.score is None or not (result.task_type or result.judge):
        return result
    checks, task_class = result.score, None
    if result.task_type:
        from pytest_llmbench.scoring.tasks.earlier import score_today

        checks = score_today(result.task_type, result.score, result.metrics or {})
    verdict = result.judge and result.judge["verdict"]
    if verdict and result.task_type:
        from pytest_llmbench.scoring.tasks.types import BUILT_IN

        task_class = BUILT_IN[result.task_type].task_class if result.task_type in BUILT_IN else "hybrid"
    score = judged_score(checks, verdict, task_class, result.metrics or {}) if verdict else checks
    return result.but(score=score, deterministic_score=checks)


def compare_runs(old: str, new: str, store_folder: Path, margin: float) -> tuple[str, str, Summary]:
    """Their names, and the new run with the old one as its baseline."""
    after = read_earlier(new, store_folder, Path(), lambda _: True)
    if old == "last":
        with closing(Store(store_folder, create=False)) as store:
            old = last_baseline(store, lambda run: not selection_of(vars(run)).is_narrow, other_than=[after.run_id])
    baseline, results = read_earlier(old, store_folder, Path()), after.results
    if not (gated := [result for result in results if result.faces_the_gate]):
        raise UserError(f"{after.name} has no results to compare")
    pairing = Pairing(baseline, gated, after.extent.selection, is_whole=False)
    pairing.check_usable(after.judges)
    results = [_with_known_replies(result, after.replies, pairing) for result in results]
    question = Question(margin=margin, baseline=baseline, watched=after.extent.stopped_early)
    return baseline.name, after.name, summarise(results, question, after.extent)


def _with_known_replies(result: Result, replies: Mapping[TrialId, Sequence[Completion]], pairing: Pairing) -> Result:
    """No checks are at hand here. But the very reply that this result has scores today what this result does."""
    turns = replies.get(result.id, ())
    if len(turns) != 1 or result.score is None or result.judge or not result.faces_the_gate or result.skill:
        return result
    reply, scores = Reply(turns[0]), {}
    for old in pairing.earlier(result.model, pairing.cases.get(result.case)):
        then = pairing.baseline.replies.get(old.id, ())
        is_outdated = old.scoring < result.scoring and old.score != result.score
        if is_outdated and old.fingerprint == result.fingerprint and len(then) == 1:
            # What was extracted stands in for the tool calls, which format 1 did not keep.
            has_calls = reply.tool_calls or "(" in (old.extracted or "")
            if (
                Reply(then[0]) == reply
                and not turns[0].episode
                and (not has_calls or (old.extracted and old.extracted == result.extracted))
            ):
                scores[pairing.baseline.key(old)] = result.score
    return result.but(baseline_scores={**scores, **(result.baseline_scores or {})}) if scores else result
