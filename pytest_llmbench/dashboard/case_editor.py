"""Creating, changing, trying and deleting the project's YAML cases."""

import re
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_llmbench.cases.case import place_of
from pytest_llmbench.dashboard import case_form
from pytest_llmbench.dashboard.case_form import Field
from pytest_llmbench.dashboard.cases import CODE, SUFFIXES, Cases, Described, Listing
from pytest_llmbench.dashboard.config import settings_of
from pytest_llmbench.dashboard.workbench import Workbench
from pytest_llmbench.dashboard.yaml_editing import Document, Place, revision
from pytest_llmbench.errors import UserError
from pytest_llmbench.inputs.files import shown
from pytest_llmbench.inputs.nodes import Node

_DEFAULT_LIBRARY = "cases"


@dataclass(frozen=True)
class _Draft:
    """A case as it would be saved. A new one has no `place` yet."""

    document: Document
    place: Place | None
    fields: dict[str, Node]
    changes: dict[str, Field | None]


class Editor:
    def __init__(self, root: Path, cases: Cases) -> None:
        self._root, self._cases, self._lock = root, cases, threading.Lock()
        self.workbench = Workbench(root)

    def form(self, name: str) -> dict[str, Any]:
        """The text of each box. With `is_last` the case is its file's only one."""
        document, place = self._entry(name)
        is_last = len(document.node(("cases",)).items()) == 1
        return {"boxes": case_form.boxes(document, place), "revision": _revision(document, place), "is_last": is_last}

    def path_of(self, name: str | None, library: Any) -> Path:
        """The file of this case, or that of a new one."""
        return self._entry(name)[0].path if name else self._file_for(library, self._cases.listing())

    def types(self, name: str | None, library: str | None) -> dict[str, Any]:
        """The keys of every type that the case could have, and the type that its file gives it."""
        path = self.path_of(name, library)
        inherited = Document(path, self._root).node().mapping().get("type")
        return {"types": self._ask(path, "types"), "inherited": inherited and inherited.name().lower()}

    def tried(self, name: str | None, given: Mapping[str, Any], reply: Node | None) -> dict[str, Any]:
        """With these changes, which are not saved."""
        draft = self._edited(name, given, is_whole=False) if name else self._new(given)
        return self._checked(draft, {"id": Node("new", "id", 0)} | draft.fields, reply)

    def create(self, given: Mapping[str, Any]) -> Described:
        with self._lock:
            return self._save(self._new(given), None)

    def edit(self, name: str, given: Mapping[str, Any], is_whole: bool) -> Described:
        """If what is given `is_whole`, the keys that it lacks are removed."""
        with self._lock:
            return self._save(self._edited(name, given, is_whole), name)

    def delete(self, name: str, seen: str | None) -> None:
        """A file with no cases is a mistake, so it goes with its last one."""
        with self._lock:
            document, place = self._entry(name, seen)
            if len(document.node(("cases",)).items()) == 1:
                document.path.unlink()
            else:
                document.remove(place)
                document.save()

    def _entry(self, name: str, seen: str | None = None) -> tuple[Document, Place]:
        """`seen` is its revision when the form was opened."""
        if not (case := self._cases.find(name))["editable"]:
            raise UserError(f"It is in {case['file'] or 'the catalog'}; only the project's YAML cases are edited here.")
        document = Document(self._root / case["file"], self._root)
        listed = document.node(("cases",))
        ids = [entry.value.get("id") if isinstance(entry.value, dict) else None for entry in listed.items()]
        index = next((n for n, node in enumerate(ids) if node and str(node.value).strip() == name), None)
        if index is None:
            raise UserError(f"Its id comes from its data, so edit it in {case['file']}.")
        place: Place = ("cases", index) if isinstance(listed.value, list) else ("cases",)
        if seen not in (None, _revision(document, place)):
            raise UserError(f"{name} has changed in its file since this form was opened; reload it")
        return document, place

    def _edited(self, name: str, given: Mapping[str, Any], is_whole: bool) -> _Draft:
        document, place = self._entry(name, given.get("revision"))
        old = case_form.fields_of(case_form.boxes(document, place))
        keys = {key: value for key, value in given.items() if key != "revision"}
        kept = {
            key: field for key, field in old.items() if not is_whole and keys.keys().isdisjoint([key, field.node.file])
        }
        new = case_form.fields_of(keys, besides=kept)
        # An empty value has no text in the form, and may turn off what the file gives.
        empty = {key: node for key, node in document.node(place).mapping().items() if key not in old}
        return _Draft(document, place, empty | _nodes(new), case_form.changes(old, new))

    def _new(self, given: Mapping[str, Any]) -> _Draft:
        path = self._file_for(library := given.get("library"), self._cases.listing())
        top = (document := Document(path, self._root)).node().mapping()
        fields = case_form.fields_of({key: value for key, value in given.items() if key != "library"})
        shared = top.get("subcategory") or top.get("library")
        its_own = [shared.value, _stem(path)] if shared else [place_of(path, self._root)[1]]
        if library and library not in its_own and not library.endswith(SUFFIXES):
            fields.setdefault("subcategory", Field(Node.of(library, "library")))
        return _Draft(document, None, _nodes(fields), dict(fields))

    def _file_for(self, library: Any, listing: Listing) -> Path:
        """One that pytest collects: the library's own, or a new one, or else the first that there is."""
        files, name = listing.yaml_files, library or _DEFAULT_LIBRARY
        if name in files:
            return self._root / str(name)
        if not isinstance(name, str) or not re.fullmatch(r"\w[\w-]{0,63}", name):
            raise UserError(f"library: a library's name is letters, digits, _ and -, not {name!r}")
        listed_so = {
            case["file"] for case in listing.cases.values() if case["editable"] and case["subcategory"] == name
        }
        named = [file for file in files if _stem(Path(file)) == name] or sorted(listed_so)
        if len(named) > 1 and library:
            raise UserError(f"library: it could be {' or '.join(named)}; name the file")
        beside = [(self._root / file).parent for file in files]
        folders = [folder for folder in beside if any(map(folder.is_relative_to, listing.folders))] + listing.folders
        if folders and not named:
            return folders[0] / f"{name}{SUFFIXES[0]}"
        if not files:
            why = listing.problems or ["library: pytest would not collect a new file; add a folder to its testpaths"]
            raise UserError(*why)
        return self._root / (named or files)[0]

    def _ask(self, path: Path, question: str, *arguments: Any) -> Any:
        code = {file: stamp for file, stamp in self._cases.listing().stamps.items() if file.endswith(CODE)}
        return self.workbench.ask(path.parent, code, question, *arguments)

    def _checked(self, draft: _Draft, fields: dict[str, Node], reply: Node | None = None) -> dict[str, Any]:
        """As the command line would check it, if it were its file's only case."""
        path = draft.document.path
        for node in (each for key in ("image", "data", "schema") for each in _files(key, draft.changes.get(key))):
            if "\0" in node.text() or not (path.parent / node.text()).resolve().is_relative_to(self._root.resolve()):
                raise node.error(f"{node.text()!r} is outside the project")
        case = Node(fields, case_form.WHOLE, 0)
        alone = Node(draft.document.node().mapping() | {"cases": Node([case], "", 0)}, shown(path), 1)
        stamps, standards = self._cases.listing().stamps, settings_of(self._root).standards
        try:
            answer: dict[str, Any] = self._ask(path, "tried", alone, path, stamps, reply, standards)
        except UserError as error:
            raise UserError(*map(case_form.at_its_box, error.args)) from None
        return answer

    def _save(self, draft: _Draft, old_name: str | None) -> Described:
        document, place = draft.document, draft.place
        self._checked(draft, draft.fields)
        if (name := draft.fields["id"].name()) != old_name:
            self._check_id(name)
        if place is None:
            place = _append(document, Node({"id": draft.fields["id"]}, "", 0))
        case_form.write(document, place, draft.changes)
        document.save()
        return self._cases.listing().cases.get(name, {"id": name})

    def _check_id(self, name: str) -> None:
        listing = self._cases.listing()
        if "{{" in name or "{%" in name:
            raise UserError("id: an id is the same for every row; name the rows with an id column")
        if other := listing.cases.get(name):
            raise UserError(f"id: the id {name!r} is repeated (first in {other['file'] or 'the catalog'})")
        listed, word = {case["file"] for case in listing.cases.values()}, re.escape(name).replace(r"\-", "[-_]")
        for path in (self._root / file for file in listing.unread if file not in listed):
            if path.is_file() and re.search(rf"(?:\b|test_){word}\b", path.read_text("utf-8", "replace")):
                raise UserError(f"id: {name!r} may be taken in {shown(path)}, which cannot be read; mend that first")


def _append(document: Document, case: Node) -> Place:
    listed = document.node().mapping().get("cases")
    if listed is None or not listed.items():
        document.set(("cases",), Node([case], "", 0))
    elif isinstance(listed.value, list):
        document.insert(("cases",), len(listed.value), case)
    else:
        raise listed.error("'cases' is not a list, so add to it in the file")
    return "cases", len(listed.items()) if listed else 0


def _revision(document: Document, place: Place) -> str:
    return revision(repr(case_form.boxes(document, place)))


def _stem(path: Path) -> str:
    return path.name.partition(".")[0]


def _nodes(fields: Mapping[str, Field]) -> dict[str, Node]:
    return {key: field.node for key, field in fields.items()}


def _files(key: str, field: Field | None) -> Iterator[Node]:
    for node in field.node.items() if field else ():
        if isinstance(node.value, str):
            yield node
        elif key == "data" and isinstance(node.value, dict):
            for inner in filter(None, map(node.value.get, ("file", "join"))):
                yield from _files(key, Field(inner))
