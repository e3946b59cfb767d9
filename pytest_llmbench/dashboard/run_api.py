"""The JSON API for runs. The dashboard's own pages use it too."""

import threading
from tempfile import TemporaryFile
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse

from pytest_llmbench.dashboard import drafts, review
from pytest_llmbench.dashboard.cases import Cases
from pytest_llmbench.dashboard.responses import as_json
from pytest_llmbench.dashboard.runs import Runs
from pytest_llmbench.engine.marks import with_marks
from pytest_llmbench.errors import NotFound
from pytest_llmbench.reports import data_files
from pytest_llmbench.reports.files import WRITERS
from pytest_llmbench.reports.html.page import details_of

_MEDIA = {"json": "application/json", "csv": "text/csv", "html": "text/html", "markdown": "text/markdown"}


def run_routes(runs: Runs, cases: Cases) -> APIRouter:
    api, store = APIRouter(prefix="/api"), runs.store

    @api.get("/test-runs")
    def list_runs() -> Response:
        """All stored runs, the newest first."""
        return as_json(runs.history())

    @api.post("/test-runs", status_code=201)
    def create_run(given: drafts.NewRun) -> Response:
        """Nothing is sent until it is started."""
        return as_json(runs.status(drafts.create(store, given, cases.listing().cases)), 201)

    @api.get("/test-runs/{id}")
    def get_run(id: str) -> Response:
        """Its `status` is created, running, complete, incomplete, partial or failed."""
        return as_json(runs.status(id))

    @api.delete("/test-runs/{id}")
    def delete_run(id: str) -> Response:
        """With its replies, unless a re-score still uses them."""
        runs.delete(id)
        return as_json({})

    @api.post("/test-runs/{id}/start", status_code=202)
    def start_run(id: str, budget: Annotated[float | None, Query(gt=0, allow_inf_nan=False)] = None) -> Response:
        """Start a run, or resume one that is incomplete. `budget` is a new cap on all that it spends, in USD."""
        runs.start(id, budget)
        return as_json(runs.status(id), 202)

    @api.post("/test-runs/{id}/cancel")
    def cancel_run(id: str) -> Response:
        """Also one from the command line. All that has arrived is kept."""
        runs.processes.cancel(store.find(id).id)
        return as_json(runs.status(id))

    @api.get("/stamp", include_in_schema=False)
    def get_stamp(run: str = "") -> Response:
        return as_json(runs.stamp(run))

    return api


def result_routes(runs: Runs) -> APIRouter:
    api, store, marking = APIRouter(prefix="/api"), runs.store, threading.Lock()

    @api.get("/test-runs/{id}/results")
    def get_results(id: str, offset: int = 0, limit: int | None = None) -> Response:
        """The results so far, as in --llm-json."""
        report = runs.views.of(id).report
        return as_json([data_files.full_row(report, result) for result in report.summary.results[offset:][:limit]])

    @api.post("/test-runs/{id}/marks", status_code=201)
    def add_mark(id: str, given: review.NewMark) -> Response:
        """Record a person's verdict on a reply in llmbench-marks.yaml, as `llmbench mark` does."""
        with marking:
            review.mark(store, store.find(id), given)
        return as_json({}, 201)

    @api.get("/test-runs/{id}/details", include_in_schema=False)
    def get_details(id: str, case: str, baseline: str = "") -> Response:
        run = store.find(id)
        details = runs.views.of(id, baseline).details if baseline else details_of(store, run)
        if not (results := with_marks(store.results(run.id, [case]), store, run)):
            raise NotFound(f"the run has no case {case!r}")
        return as_json(details.of(results))

    @api.get("/test-runs/{id}/search", include_in_schema=False)
    def search(id: str, word: str, baseline: str = "") -> Response:
        return as_json([case for case, text in runs.views.of(id, baseline).texts.items() if word in text])

    @api.get("/reports/{id}")
    def get_report(id: str, format: Literal["json", "csv", "html", "markdown"] = "json") -> Response:
        """The whole report of a run, as `llmbench report` writes it."""
        report = runs.views.of(id).report
        file = TemporaryFile("w+", encoding="utf-8", newline="")  # noqa: SIM115 - it outlives this call
        WRITERS[format](report, file)
        file.seek(0)
        name = f"llmbench-{report.run.id}.{format.replace('markdown', 'md')}"
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return StreamingResponse(iter(lambda: file.read(2**20), ""), media_type=_MEDIA[format], headers=headers)

    return api
