"""The JSON API for runs. The dashboard's own pages use it too."""

from tempfile import TemporaryFile
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict, Field

from pytest_llmbench.dashboard.cases import Cases
from pytest_llmbench.dashboard.responses import as_json
from pytest_llmbench.dashboard.runs import Runs
from pytest_llmbench.errors import NotFound, UserError
from pytest_llmbench.reports import data_files
from pytest_llmbench.reports.files import WRITERS
from pytest_llmbench.reports.html import grid, page

_MEDIA = {"json": "application/json", "csv": "text/csv", "html": "text/html", "markdown": "text/markdown"}


class NewRun(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = Field("", max_length=200)
    models: list[str]
    cases: list[str] | None = Field(None, description="Ids. By default, all of the project's own cases.")
    sweep: bool = False
    judge: str | None = None
    repeat: int | None = Field(None, ge=1, le=1000)
    budget: float | None = Field(None, gt=0, description="USD")


def run_routes(runs: Runs, cases: Cases) -> APIRouter:
    api = APIRouter(prefix="/api")

    @api.get("/test-runs")
    def list_runs() -> Response:
        """All stored runs, the newest first."""
        return as_json(runs.history())

    @api.post("/test-runs", status_code=201)
    def create_run(given: NewRun) -> Response:
        """Nothing is sent until it is started."""
        known = cases.listing().cases
        names = [name for name, case in known.items() if case["file"]] if given.cases is None else given.cases
        if unknown := [name for name in names if name not in known]:
            raise UserError(f"there is no case {unknown[0]!r}")
        chosen = [known[name] for name in dict.fromkeys(names)]
        options = given.model_dump(include={"sweep", "judge", "repeat", "budget"})
        return as_json(runs.status(runs.create(given.name, given.models, chosen, options)), 201)

    @api.get("/test-runs/{id}")
    def get_run(id: str) -> Response:
        """Its `status` is created, running, complete, incomplete, partial or failed."""
        return as_json(runs.status(id))

    @api.post("/test-runs/{id}/start", status_code=202)
    def start_run(id: str, budget: Annotated[float | None, Query(gt=0, allow_inf_nan=False)] = None) -> Response:
        """Start a run, or resume one that is incomplete. `budget` is a new cap on all that it spends, in USD."""
        runs.start(id, budget)
        return as_json(runs.status(id), 202)

    @api.post("/test-runs/{id}/cancel")
    def cancel_run(id: str) -> Response:
        """All that has arrived is kept."""
        runs.cancel(id)
        return as_json(runs.status(id))

    @api.get("/test-runs/{id}/results")
    def get_results(id: str, offset: int = 0, limit: int | None = None) -> Response:
        """The results so far, as in --llm-json."""
        report = runs.report(id)
        return as_json([data_files.full_row(report, result) for result in report.summary.results[offset:][:limit]])

    @api.get("/test-runs/{id}/details", include_in_schema=False)
    def get_details(id: str, case: str) -> Response:
        report, values = runs.view(id)
        if case not in values["cases"]:
            raise NotFound(f"the run has no case {case!r}")
        return as_json(grid.details(report, values["cases"][case], page.LONGEST_TEXT))

    @api.get("/reports/{id}")
    def get_report(id: str, format: Literal["json", "csv", "html", "markdown"] = "json") -> Response:
        """The whole report of a run, as `llmbench report` writes it."""
        report = runs.report(id)
        file = TemporaryFile("w+", encoding="utf-8", newline="")  # noqa: SIM115 - it outlives this call
        WRITERS[format](report, file)
        file.seek(0)
        name = f"llmbench-{report.run.id}.{format.replace('markdown', 'md')}"
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return StreamingResponse(iter(lambda: file.read(2**20), ""), media_type=_MEDIA[format], headers=headers)

    return api
