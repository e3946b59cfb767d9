"""The JSON API for cases and settings. The dashboard's own forms use it too."""

import contextlib
import threading
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field

from pytest_llmbench.dashboard import config
from pytest_llmbench.dashboard.case_editor import Editor
from pytest_llmbench.dashboard.cases import Cases
from pytest_llmbench.dashboard.responses import as_json
from pytest_llmbench.dashboard.uploads import take_upload
from pytest_llmbench.inputs.nodes import Node
from pytest_llmbench.inputs.yaml_file import parse_yaml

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
    temperatures: dict[str, list[float | str] | str] = Field({}, description="By the name of a configured model")
    revision: str | None = Field(None, description="If given, the file must not have changed since that revision")


class Sample(BaseModel):
    model_config = ConfigDict(extra="forbid")

    case: str | None = Field(None, description="The id of a YAML case. Without it, `changes` are a new case.")
    changes: dict[str, Any] = {}
    reply: str = ""
    is_tool_call: bool = Field(False, description="The reply is YAML, with a `name` and `arguments`")


def case_routes(root: Path, cases: Cases) -> APIRouter:
    editor, config_lock = Editor(root, cases), threading.Lock()

    @contextlib.asynccontextmanager
    async def lifespan(_: object) -> AsyncIterator[None]:
        yield
        editor.workbench.close()

    api = APIRouter(prefix="/api", lifespan=lifespan)

    @api.get("/models")
    def list_models() -> Response:
        """The models of llmbench.yaml."""
        return as_json(config.models_of(root))

    @api.put("/settings")
    def edit_settings(given: NewSettings) -> Response:
        """Write thresholds and sweep temperatures to llmbench.yaml."""
        with config_lock:
            scoring = {str(key): value for key, value in given.scoring.items()}
            config.save_settings(root, scoring, given.temperatures, given.revision)
            saved = {"revision": config.revision_of(root), "scoring": config.settings_of(root).standards}
        return as_json(saved | {"models": config.models_of(root)})

    @api.get("/test-cases")
    def list_cases() -> Response:
        """The project's cases, then the catalog's, whose `file` is null."""
        return as_json(list(cases.listing().cases.values()))

    @api.post("/test-cases", status_code=201)
    def create_case(given: CaseBody) -> Response:
        """Add a case to the file of its `library`; the default library is `cases`."""
        return as_json(editor.create(given), 201)

    @api.put("/test-cases/{id:path}")
    def replace_case(id: str, given: CaseBody) -> Response:
        """Replace a case in its YAML file."""
        return as_json(editor.edit(id, given, is_whole=True))

    @api.patch("/test-cases/{id:path}")
    def edit_case(id: str, given: CaseBody) -> Response:
        """Change only the keys that are given. Null removes one."""
        return as_json(editor.edit(id, given, is_whole=False))

    @api.delete("/test-cases/{id:path}")
    def delete_case(id: str, revision: str | None = None) -> Response:
        """Remove a case from its YAML file, and the file with its last case."""
        editor.delete(id, revision)
        return as_json({"id": id})

    @api.get("/task-types")
    def list_types(case: str | None = None, library: str | None = None) -> Response:
        """Each type with the keys of its `expected`, true if required; and the type `inherited` from the file."""
        return as_json(editor.types(case, library))

    @api.post("/samples")
    def try_a_reply(given: Sample) -> Response:
        """Check a case, and score a reply against its first row. Nothing is saved, and no model is asked."""
        reply = parse_yaml(given.reply, "sample") if given.is_tool_call else Node.of(given.reply, "sample")
        return as_json(editor.tried(given.case, given.changes, reply if given.reply else None))

    @api.post("/uploads", status_code=201)
    async def upload(name: str, request: Request, case: str | None = None, library: str | None = None) -> Response:
        """The body is the file. The answer has a field of a case that it can fill, the value, and a preview of rows."""
        folder = (await run_in_threadpool(editor.path_of, case, library)).parent
        return as_json(await run_in_threadpool(take_upload, name, await request.body(), folder, root), 201)

    return api
