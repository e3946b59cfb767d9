"""The JSON API for cases and settings. The dashboard's own forms use it too."""

import threading
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from pytest_llmbench.dashboard import config
from pytest_llmbench.dashboard.cases import Cases
from pytest_llmbench.dashboard.responses import as_json
from pytest_llmbench.dashboard.uploads import take_upload

_EXAMPLE = {
    "id": "refund",
    "library": "support",
    "type": "classification",
    "input": "I was charged twice.",
    "expected": {"label": "billing", "labels": ["billing", "outage"]},
}
CaseBody = Annotated[dict[str, Any], Body(examples=[_EXAMPLE], description="The keys of a case in YAML")]


class NewSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    scoring: dict[Literal["pass_threshold", "acceptable_score"], float | str] = {}
    temperatures: dict[str, list[float | str]] = Field({}, description="By the name of a configured model")


def case_routes(root: Path, cases: Cases) -> APIRouter:
    api, config_lock = APIRouter(prefix="/api"), threading.Lock()

    @api.get("/models")
    def list_models() -> Response:
        """The models of llmbench.yaml."""
        return as_json(config.models_of(root))

    @api.put("/settings")
    def edit_settings(given: NewSettings) -> Response:
        """Write thresholds and sweep temperatures to llmbench.yaml."""
        with config_lock:
            config.save_settings(root, {str(key): value for key, value in given.scoring.items()}, given.temperatures)
        return as_json({"scoring": config.settings_of(root).standards, "models": config.models_of(root)})

    @api.get("/test-cases")
    def list_cases() -> Response:
        """The project's cases, then the catalog's, whose `file` is null."""
        return as_json(list(cases.listing().cases.values()))

    @api.post("/test-cases", status_code=201)
    def create_case(given: CaseBody) -> Response:
        """Add a case to LIBRARY.llm.yaml; the default library is `cases`."""
        return as_json(cases.create(given), 201)

    @api.put("/test-cases/{id:path}")
    def edit_case(id: str, given: CaseBody) -> Response:
        """Replace a case in its YAML file."""
        return as_json(cases.edit(id, given))

    @api.post("/uploads", status_code=201)
    async def upload(name: str, request: Request, case: str | None = None) -> Response:
        """The body is the file. The answer names the field of a case that it fills, and the value."""
        return as_json(take_upload(name, await request.body(), cases.folder_of(case), root), 201)

    return api
