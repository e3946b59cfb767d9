"""The project's cases and the catalog's. Only pytest knows a project's, so it lists them."""

import contextlib
import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pytest_llmbench.cases.case import TYPED_CATEGORY, place_of
from pytest_llmbench.dashboard.catalog import described_catalog
from pytest_llmbench.errors import NotFound, UserError
from pytest_llmbench.inputs.data_file import FORMATS
from pytest_llmbench.inputs.yaml_file import read_yaml

SUFFIXES = (".llm.yaml", ".llm.yml")
CODE = (".py", ".toml", ".ini", ".cfg")
_WATCHED = (*CODE, ".yaml", ".yml", *FORMATS, ".gz", ".png", ".jpg", ".jpeg", ".gif", ".webp")
_LONGEST_COLLECTION_S = 120

Described = dict[str, Any]


@dataclass(frozen=True)
class Listing:
    """`cases` are by name. One whose file has a mistake has that as its `problem`, and cannot run.

    `unread` has each such file with its mistake, and `folders` are those of the project that pytest searches.
    `stamps` say when each file was last changed.
    """

    cases: Mapping[str, Described]
    problems: list[str]
    unread: Mapping[str, str]
    folders: list[Path]
    stamps: Mapping[str, int]

    @property
    def yaml_files(self) -> list[str]:
        files = [*(case["file"] or "" for case in self.cases.values()), *self.unread]
        return [file for file in dict.fromkeys(files) if file.endswith(SUFFIXES)]


class Cases:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._lock = threading.Lock()
        self._known: Listing | None = None

    def listing(self) -> Listing:
        with self._lock:
            stamps = self._stamps()
            if self._known is None or self._known.stamps != stamps:
                self._known = self._listed(stamps)
            return self._known

    def find(self, name: str) -> Described:
        if name not in (cases := self.listing().cases):
            raise NotFound(f"there is no case {name!r}")
        return cases[name]

    def _stamps(self) -> dict[str, int]:
        stamps: dict[str, int] = {}
        for parent, folders, files in os.walk(self._root):
            is_environment = "pyvenv.cfg" in files
            folders[:] = [
                name for name in folders if name[0] not in "._" and name != "node_modules" and not is_environment
            ]
            paths = (os.path.join(parent, name) for name in files if name.endswith(_WATCHED))
            stamps |= {path: os.lstat(path).st_mtime_ns for path in paths}
        return stamps

    def _collect(self) -> dict[str, Any]:
        with TemporaryDirectory() as scratch:
            written = Path(scratch, "cases.json")
            options = [f"--rootdir={self._root}", "--maxfail=0", "--llm-list", f"--llm-json={written}"]
            done = subprocess.run(
                [sys.executable, "-m", "pytest", *options],
                cwd=self._root,
                capture_output=True,
                text=True,
                timeout=_LONGEST_COLLECTION_S,
            )
            if not written.exists():
                return {"cases": [], "problems": [(done.stderr or done.stdout).strip()], "unread": {}, "paths": []}
            found: dict[str, Any] = json.loads(written.read_text())
            return found

    def _listed(self, stamps: Mapping[str, int]) -> Listing:
        found, catalog = self._collect(), described_catalog()
        own: dict[str, Described] = {}
        as_written = (case for file in found["unread"] if file.endswith(SUFFIXES) for case in self._as_written(file))
        for case in (*found["cases"], *as_written):
            if not (case["name"] in catalog and case["file"].startswith("catalog/")):
                first = {"id": case["name"], "rows": 0, "editable": case["file"].endswith(SUFFIXES), "core": False}
                first["problem"] = found["unread"].get(case["file"])
                own.setdefault(case["name"], case | first)["rows"] += 1
        paths = (Path(os.path.normpath(self._root / path)) for path in found["paths"])
        folders = [path for path in paths if path.is_dir() and path.resolve().is_relative_to(self._root.resolve())]
        cases = own | {name: case for name, case in catalog.items() if name not in own}
        return Listing(cases, found["problems"], found["unread"], folders, stamps)

    def _as_written(self, file: str) -> Iterator[Described]:
        """The cases of a file that has a mistake, as far as they can be made out."""
        category, subcategory = place_of(self._root / file, self._root)
        entries, top = [], {}
        with contextlib.suppress(UserError):
            top = read_yaml(self._root / file).mapping()
            entries = top["cases"].items() if "cases" in top else []
        for fields in (entry.value for entry in entries if isinstance(entry.value, dict)):
            texts = {key: node.value.strip() for key, node in (top | fields).items() if isinstance(node.value, str)}
            if texts.get("id"):
                yield {key: texts.get(key) for key in ("title", "description", "type", "difficulty")} | {
                    "name": texts["id"],
                    "category": texts.get("category", TYPED_CATEGORY if "type" in texts else category),
                    "subcategory": texts.get("subcategory") or texts.get("library", subcategory),
                    "tags": [],
                    "prompt": texts.get("prompt") or texts.get("input", ""),
                    "file": file,
                }
