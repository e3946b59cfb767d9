"""The pages of cases and settings."""

import functools
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Response

from pytest_llmbench.dashboard import case_form, config
from pytest_llmbench.dashboard.case_editor import Editor
from pytest_llmbench.dashboard.cases import Cases, Described
from pytest_llmbench.dashboard.catalog import details_of
from pytest_llmbench.dashboard.responses import render
from pytest_llmbench.dashboard.uploads import KINDS
from pytest_llmbench.dashboard.yaml_editing import Document
from pytest_llmbench.errors import UserError, describe

_EXAMPLES = Path(__file__).with_name("type_examples.yaml")


def libraries(cases: Cases) -> dict[str, Any]:
    listing = cases.listing()
    groups: dict[tuple[bool, str], list[Described]] = {}
    for case in listing.cases.values():
        groups.setdefault((case["file"] is None, f"{case['category']}/{case['subcategory']}"), []).append(case)
    return {"groups": dict(sorted(groups.items())), "problems": listing.problems}


@functools.cache
def type_examples() -> dict[str, dict[str, str]]:
    """For each built-in type, the text of the form's boxes, and a reply."""
    document = Document(_EXAMPLES, _EXAMPLES.parent)
    return {
        entry.mapping()["id"].name(): case_form.boxes(document, ("cases", index))
        | {"reply": entry.mapping()["reply"].text()}
        for index, entry in enumerate(document.node(("cases",)).items())
    }


def case_pages(root: Path, cases: Cases) -> APIRouter:
    pages, editor = APIRouter(include_in_schema=False), Editor(root, cases)

    @pages.get("/cases")
    def browse() -> Response:
        return render("cases", **libraries(cases))

    @pages.get("/new-case")
    def new_case() -> Response:
        files = cases.listing().yaml_files
        return render("case", case=None, form={"boxes": {}}, files=files, examples=type_examples(), kinds=KINDS)

    @pages.get("/cases/{name:path}")
    def case(name: str) -> Response:
        found = cases.find(name)
        try:
            form = editor.form(name)
        except UserError as error:
            details = None if found["file"] else details_of(name)
            return render("case", case=found, form=None, why_not=describe(error), details=details)
        return render("case", case=found, form=form, examples=type_examples(), kinds=KINDS)

    @pages.get("/settings")
    def settings() -> Response:
        # The revision first, so that an edit between the two shows as a conflict.
        return render("settings", revision=config.revision_of(root), settings=config.settings_of(root))

    return pages
