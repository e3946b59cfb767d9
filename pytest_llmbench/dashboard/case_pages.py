"""The pages of cases and settings."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, Response

from pytest_llmbench.dashboard import config
from pytest_llmbench.dashboard.cases import Cases, Described
from pytest_llmbench.dashboard.responses import render
from pytest_llmbench.dashboard.uploads import KINDS
from pytest_llmbench.errors import UserError, describe
from pytest_llmbench.scoring.tasks.types import BUILT_IN


def libraries(cases: Cases) -> dict[str, Any]:
    listing = cases.listing()
    groups: dict[tuple[bool, str], list[Described]] = {}
    for case in listing.cases.values():
        groups.setdefault((case["file"] is None, f"{case['category']}/{case['subcategory']}"), []).append(case)
    return {"groups": dict(sorted(groups.items())), "problems": listing.problems}


def case_pages(root: Path, cases: Cases) -> APIRouter:
    pages = APIRouter(include_in_schema=False)

    @pages.get("/cases")
    def browse() -> Response:
        return render("cases", **libraries(cases))

    @pages.get("/new-case")
    def new_case() -> Response:
        return render("case", case=None, form={}, types=BUILT_IN, kinds=KINDS)

    @pages.get("/cases/{name:path}")
    def case(name: str) -> Response:
        found, form, why_not = cases.find(name), None, None
        try:
            form = cases.form(name)
        except UserError as error:
            why_not = describe(error)
        return render("case", case=found, form=form, why_not=why_not, types=BUILT_IN, kinds=KINDS)

    @pages.get("/settings")
    def settings() -> Response:
        return render("settings", settings=config.settings_of(root))

    return pages
