"""The pages of runs."""

from pathlib import Path
from statistics import fmean, median
from typing import Any

from fastapi import APIRouter, Response

from pytest_llmbench.dashboard import config
from pytest_llmbench.dashboard.case_pages import libraries
from pytest_llmbench.dashboard.cases import Cases
from pytest_llmbench.dashboard.responses import render
from pytest_llmbench.dashboard.runs import Runs
from pytest_llmbench.engine.earlier import compare_runs
from pytest_llmbench.errors import UserError, describe
from pytest_llmbench.records.settings import Settings
from pytest_llmbench.reports.html import charts

_TREND_RUNS, _TREND_MODELS = 40, 8


def run_pages(root: Path, cases: Cases, runs: Runs) -> APIRouter:
    pages = APIRouter(include_in_schema=False)

    @pages.get("/")
    def overview() -> Response:
        history = runs.history()
        scored = [run for run in history if not run["skill"] and any(m["mean"] is not None for m in run["figures"])]
        # A run that stopped half way has a mean of other cases.
        trend = _trend([run for run in scored if run["status"] == "complete"][:_TREND_RUNS][::-1])
        return render("overview", history=history, latest=scored and _headline(scored[0]), trend=trend)

    @pages.get("/runs")
    def history() -> Response:
        return render("runs", history=runs.history())

    @pages.get("/runs/{run_id}")
    def run(run_id: str) -> Response:
        state = runs.status(run_id)
        values = runs.view(run_id)[1] if state["done"] and state["status"] != "running" else {}
        return render("run", state=state, **values)

    @pages.get("/compare")
    def compare(old: str = "", new: str = "") -> Response:
        summary, problem = None, None
        try:
            if old and new:
                later = runs.store.find(new)
                margin = later.settings.get("margin", Settings.margin)
                summary = compare_runs(runs.store.find(old).id, later.id, runs.store.folder, margin)[2]
        except UserError as error:
            problem = describe(error)
        history = [run for run in runs.history() if run["figures"]]
        return render("compare", history=history, old=old, new=new, summary=summary, problem=problem)

    @pages.get("/new-run")
    def new_run() -> Response:
        used = [name for run in runs.store.runs()[:20] if "llm_skill" not in run.options for name in run.model_names]
        models = list(dict.fromkeys([*(model["name"] for model in config.models_of(root)), *used]))
        return render("new_run", models=models, **libraries(cases))

    return pages


def _headline(run: dict[str, Any]) -> dict[str, Any]:
    figures = run["figures"]
    scored = [model for model in figures if model["mean"] is not None]
    best = [model for model in scored if model.get("is_best", run["status"] == "complete")]
    trials = sum(model[count] for model in figures for count in ("passed", "partial", "failed", "errors"))
    latencies = [model["median_latency_s"] for model in figures if model["median_latency_s"] is not None]
    return {
        "run": run,
        "mean": fmean(model["mean"] for model in scored),
        "best": max(best, key=lambda model: model["mean"], default=None),
        "errors": sum(model["errors"] for model in figures),
        "trials": trials,
        "latency": median(latencies) if latencies else None,
    }


def _trend(history: list[dict[str, Any]]) -> charts.Plot | None:
    readings: dict[str, list[charts.Reading]] = {}
    for place, run in enumerate(history):
        for model in run["figures"]:
            if model["mean"] is not None:
                readings.setdefault(model["model"], []).append((place, model["mean"], model["ci"]))
    recent = dict(sorted(readings.items(), key=lambda pair: -pair[1][-1][0])[:_TREND_MODELS])
    if not recent:
        return None
    title, ticks = "Each model's mean score, by complete run", charts.some_of(range(len(history)))
    is_one_day = history[0]["started_at"][:10] == history[-1]["started_at"][:10]
    part = slice(11, 16) if is_one_day else slice(5, 10)
    return charts.plot(
        title, "Runs may differ in their cases", recent, ticks, lambda n: history[int(n)]["started_at"][part]
    )
