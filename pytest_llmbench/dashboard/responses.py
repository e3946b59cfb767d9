"""What the dashboard answers with: a page, or JSON."""

import json
from pathlib import Path
from typing import Any

from fastapi import Response
from fastapi.responses import HTMLResponse

from pytest_llmbench.reports.html import page

TEMPLATES = Path(__file__).parent / "templates"
_environment = page.environment(TEMPLATES)


def render(template: str, status: int = 200, **values: Any) -> Response:
    return HTMLResponse(_environment.get_template(f"{template}.html").render(values), status)


def as_json(value: Any, status: int = 200) -> Response:
    """In ASCII, which carries any text that a model may have sent."""
    return Response(json.dumps(value, default=vars), status, media_type="application/json")
