"""The pages of runs."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from pytest_llmbench.dashboard import config, drafts, review
from pytest_llmbench.dashboard.case_pages import libraries
from pytest_llmbench.dashboard.cases import Cases
from pytest_llmbench.dashboard.responses import render
from pytest_llmbench.dashboard.runs import Runs
from pytest_llmbench.errors import UserError, describe
from pytest_llmbench.reports.html import charts, page

_TREND_RUNS, _TREND_MODELS = 40, 8


def run_pages(root: Path, cases: Cases, runs: Runs) -> APIRouter:
    pages = APIRouter(include_in_schema=False)

    store = runs.store

    @pages.get("/")
    def overview() -> Response:
        stamp, history = runs.stamp(), runs.history()
        scored = [run for run in history if not run["skill"] and any(m["mean"] is not None for m in run["figures"])]
        trend = _trend([run for run in scored if _ran_to_its_end(run)][:_TREND_RUNS][::-1])
        values = runs.views.of(scored[0]["id"]).values if scored else {}
        return render("overview", stamp=stamp, history=history, latest=scored and scored[0], trend=trend, **values)

    @pages.get("/runs")
    def history() -> Response:
        return render("runs", stamp=runs.stamp(), history=runs.history())

    @pages.get("/runs/{name}")
    def run(name: str) -> Response:
        stamp, state = runs.stamp(store.find(name).id), runs.status(name)
        view = runs.views.of(name) if state["figures"] else None
        results = view.report.summary.results if view else ()
        to_review = sum(1 for result in results if not result.mark and review.reason_to_review(result))
        return render("run", stamp=stamp, state=state, to_review=to_review, **view.values if view else {})

    @pages.get("/runs/{name}/review")
    def review_queue(name: str) -> Response:
        report = runs.views.of(name).report
        return render("review", run=report.run, queue=page.as_data(review.queue(report)))

    @pages.get("/compare")
    def compare(old: str = "", new: str = "") -> Response:
        values, problem = {}, None
        try:
            values = runs.views.of(new, old).values if old and new else {}
        except UserError as error:
            problem = describe(error)
        history = [run for run in runs.history() if run["figures"]]
        return render("compare", history=history, old=old, new=new, problem=problem, **values)

    @pages.get("/new-run")
    def new_run(like: str = "", chosen: Annotated[list[str] | None, Query(alias="cases")] = None) -> Response:
        earlier = store.find(like) if like else None
        form = drafts.form_like(store, earlier) if earlier else drafts.NewRun(models=[], cases=chosen)
        history = [run for run in runs.history() if not run["skill"]]
        used = [name for run in history[:20] for name in run["models"] if run["figures"]]
        return render(
            "new_run",
            form=form,
            chosen=None if form.cases is None else set(form.cases),
            earlier=earlier,
            taken_over=drafts.as_flags(drafts.other_options(earlier)) if earlier else [],
            models=list(dict.fromkeys([*(model["name"] for model in config.models_of(root)), *form.models, *used])),
            baselines=[run for run in history if run["figures"]],
            **libraries(cases),
        )

    return pages


def _ran_to_its_end(run: dict[str, Any]) -> bool:
    """One that stopped half way has a mean of other cases."""
    trials = sum(model[count] for model in run["figures"] for count in ("passed", "partial", "failed", "errors"))
    return bool(run["status"] == "complete" or (run["status"] == "incomplete" and trials == run["planned"]))


def _trend(history: list[dict[str, Any]]) -> charts.Plot | None:
    readings: dict[str, list[charts.Reading]] = {}
    for place, run in enumerate(history):
        for model in run["figures"]:
            if model["mean"] is not None and not (model["errors"] or model.get("dropped")):
                readings.setdefault(model["model"], []).append((place, model["mean"], model["ci"]))
    recent = dict(sorted(readings.items(), key=lambda pair: -pair[1][-1][0])[:_TREND_MODELS])
    if not recent:
        return None
    title, ticks = "Each model's mean score, in the runs that it finished", charts.some_of(range(len(history)))
    is_one_day = history[0]["started_at"][:10] == history[-1]["started_at"][:10]
    part = slice(11, 16) if is_one_day else slice(5, 10)
    return charts.plot(
        title, "Runs may differ in their cases", recent, ticks, lambda n: history[int(n)]["started_at"][part]
    )
