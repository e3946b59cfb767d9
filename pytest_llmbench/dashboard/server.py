"""Putting the dashboard together, and serving it."""

import contextlib
import errno
import os
import secrets
import signal
import socket
import subprocess
import threading
from collections.abc import AsyncIterator
from importlib.metadata import version

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from starlette.exceptions import HTTPException

from pytest_llmbench.dashboard.case_api import case_routes
from pytest_llmbench.dashboard.case_pages import case_pages
from pytest_llmbench.dashboard.cases import Cases
from pytest_llmbench.dashboard.guard import Guard, is_loopback
from pytest_llmbench.dashboard.processes import Conflict
from pytest_llmbench.dashboard.responses import TEMPLATES, render
from pytest_llmbench.dashboard.run_api import result_routes, run_routes
from pytest_llmbench.dashboard.run_pages import run_pages
from pytest_llmbench.dashboard.runs import Runs
from pytest_llmbench.display import printable
from pytest_llmbench.errors import NotFound, UserError, describe
from pytest_llmbench.project import Project
from pytest_llmbench.reports.html.page import FOLDER

_STATIC = {
    path.name: path for folder in (FOLDER, TEMPLATES) for path in folder.iterdir() if path.suffix in (".css", ".js")
}
_STATUS = {NotFound: 404, Conflict: 409, UserError: 422, OSError: 500, subprocess.TimeoutExpired: 500}


def make_app(project: Project, guard: Guard) -> FastAPI:
    root = project.root
    runs, cases = Runs(project), Cases(root)

    @contextlib.asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        threading.Thread(target=cases.listing, daemon=True).start()
        yield
        runs.close()

    # The usual pages for the API's description load their scripts from other hosts.
    app = FastAPI(
        title="llmbench", version=version("pytest-llmbench"), docs_url=None, redoc_url=None, lifespan=lifespan
    )
    app.middleware("http")(guard)
    for router in (
        case_routes(root, cases),
        run_routes(runs, cases),
        result_routes(runs),
        run_pages(root, cases, runs),
        case_pages(root, cases),
    ):
        app.include_router(router)
    for kind in (*_STATUS, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explain)

    @app.get("/static/{name}", include_in_schema=False)
    def static(name: str) -> Response:
        if name not in _STATIC:
            raise NotFound(f"there is no file {name!r}")
        return FileResponse(_STATIC[name])

    return app


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        status, message = 422, printable("\n".join(f"{each['loc'][-1]}: {each['msg']}" for each in error.errors()))
    else:
        status = next(status for kind, status in _STATUS.items() if isinstance(error, kind))
        message = printable(describe(error) if isinstance(error, UserError) else str(error))
    if request.url.path.startswith("/api/"):
        return JSONResponse({"detail": message}, status)
    return render("problem", status, message=message)


def serve(project: Project, host: str, port: int) -> None:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise UserError(f"port {port} is in use, perhaps by another dashboard; choose one with --port") from None
        raise UserError(f"cannot listen on {host}, port {port}: {error}") from None
    os.chdir(root := project.root)  # so that messages name files as pytest does
    token = None if is_loopback(host) else os.environ.get("LLMBENCH_TOKEN") or secrets.token_urlsafe(24)
    app = make_app(project, Guard(host, token))
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
    print(
        f"The dashboard of {root} is at {address}{f'?token={token}' if token else ''}\nStop it with Ctrl-C.", flush=True
    )
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False))
    # Closing its terminal cancels its runs, as Ctrl-C does. Under nohup it stays.
    if (hang_up := getattr(signal, "SIGHUP", None)) and signal.getsignal(hang_up) is not signal.SIG_IGN:
        signal.signal(hang_up, lambda *_: setattr(server, "should_exit", True))
    with contextlib.suppress(KeyboardInterrupt):
        server.run([listener])
