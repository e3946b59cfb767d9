"""The parts of llmbench.yaml that the dashboard shows and edits. None of them is a key."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pytest_llmbench.config.keys import known_keys
from pytest_llmbench.config.leaks import without_keys
from pytest_llmbench.config.load import configured_settings
from pytest_llmbench.config.values import read_standards, read_temperatures
from pytest_llmbench.dashboard.yaml_editing import Document, Place, revision
from pytest_llmbench.errors import Problems, UserError
from pytest_llmbench.inputs.files import read_text, shown
from pytest_llmbench.inputs.nodes import Node
from pytest_llmbench.inputs.yaml_file import MAX_FILE_MB, read_yaml
from pytest_llmbench.project import config_file
from pytest_llmbench.records.settings import Settings

Temperatures = Sequence[float | str] | str
_DECIMAL_COMMA = re.compile(r"(?<![\d.])(\d+),(\d+)(?![\d.])")


def settings_of(root: Path) -> Settings:
    with without_keys(known_keys()):
        return configured_settings(read_yaml(path), root) if (path := config_file(root)) else Settings()


def models_of(root: Path) -> list[dict[str, Any]]:
    return [
        {"name": m.name, "id": m.id, "provider": m.provider.name, "temperatures": m.temperatures, "price": m.price}
        for m in settings_of(root).models
    ]


def revision_of(root: Path) -> str:
    return revision(read_text(path, MAX_FILE_MB) if (path := config_file(root)) else "")


def save_settings(
    root: Path, scoring: Mapping[str, float | str], temperatures: Mapping[str, Temperatures], seen: str | None
) -> None:
    """Only what differs from the present settings is written. `seen` is their revision when the form was opened."""
    current, document = settings_of(root), Document(config_file(root) or root / "llmbench.yaml", root)
    if seen not in (None, revision(document.text)):
        raise UserError(f"{shown(document.path)} has changed since this form was opened; reload it")
    problems = Problems()
    for key, value in scoring.items():
        with problems.gather():
            node = Node(str(value).strip(), key, 0)
            if node.number(0, 1) != getattr(current.standards, key):
                read_standards(alone := Node({key: node}, key, 0))
                has_others = "scoring" in document.node().mapping()
                document.set(("scoring", key) if has_others else ("scoring",), node if has_others else alone)
    names = [model.name for model in current.models]
    for name, given in temperatures.items():
        with problems.gather():
            if name not in names:
                raise UserError(f"{name!r} is not among the models of {shown(document.path)}")
            listed = _listed(given, f"the temperatures of {name}")
            if read_temperatures(listed) != current.models[index := names.index(name)].temperatures:
                _set_temperatures(document, index, listed)
    problems.raise_any()
    configured_settings(document.node(), root)
    document.save()


def _listed(given: Temperatures, field: str) -> Node:
    text = given if isinstance(given, str) else ", ".join(map(str, given))
    if found := _DECIMAL_COMMA.search(text):
        raise UserError(
            f"{field}: {found[0]} could be one number or two; write {found[1]}.{found[2]}, or {found[1]}, {found[2]}"
        )
    return Node([Node(word, field, 0) for word in re.findall(r"[^\s,]+", text) or [""]], field, 0)


def _set_temperatures(document: Document, index: int, listed: Node) -> None:
    """A lone model need not be in a list, and one with no settings is only a name."""
    place: Place = ("models", index) if isinstance(document.node(("models",)).value, list) else ("models",)
    if isinstance((model := document.node(place)).value, str):
        document.set(place, Node({"name": model, "temperatures": listed}, "", 0))
    else:
        document.set((*place, "temperatures"), listed)
