"""Reading a skill's scenarios. Every problem is reported together."""

import functools
import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from pathlib import Path

from pytest_llmbench.errors import Problems, UserError, suggest
from pytest_llmbench.inputs.files import shown
from pytest_llmbench.inputs.nodes import Node
from pytest_llmbench.inputs.yaml_file import read_yaml
from pytest_llmbench.records.settings import Model
from pytest_llmbench.records.trial import SkillScore
from pytest_llmbench.scoring.extract.text import fold
from pytest_llmbench.skills.remarks import folded
from pytest_llmbench.skills.tree import Tree, overlaid, read_tree, tree_hash

EXPECTATIONS = "expectations.yaml"
_COMMON = ("task", "tier", "skills", "timeout")
_OWN_KEYS = {
    "report": ("style", "expectations"),
    "apply": ("style", "expectations", "verify"),
    "structural": ("elements",),
    "smoke": (),
}
_SIGNS = {"report": "keywords", "apply": "anchors"}


@dataclass(frozen=True)
class Defect:
    """`signs` are the keywords of a finding, or the anchors of the lines to change."""

    file: str
    signs: tuple[str, ...]

    @property
    def label(self) -> str:
        return f"{self.file}: {' '.join(self.signs[0].split())}"

    @functools.cached_property
    def keywords(self) -> list[str]:
        """The signs in the form in which a review is searched for them."""
        return list(filter(None, map(folded, self.signs)))


@dataclass(frozen=True)
class Scenario:
    """`kind` is the tier, or for a planted defect its style. `companions` are further skills to install."""

    skill: str
    name: str
    where: str
    task: str
    kind: str
    base: Tree
    fixture: Tree
    defects: Sequence[Defect] = ()
    elements: Sequence[str] = ()
    verify: Sequence[str] = ()
    timeout: float | None = None
    companions: Mapping[str, Tree] = field(default_factory=dict)
    root: Path | None = None

    @property
    def tier(self) -> str:
        return f"planted-defect ({self.kind})" if self.kind in _SIGNS else self.kind

    @property
    def labels(self) -> list[str]:
        """One for each possible hit."""
        return [defect.label for defect in self.defects] or list(self.elements) or ["a reply"]

    def score_for(
        self, column: Model, hits: Sequence[bool] = (), extras: Sequence[str] = (), loaded: bool | None = None
    ) -> SkillScore:
        labels = list(zip(self.labels, hits or [False] * len(self.labels), strict=True))
        return SkillScore(
            harness=column.provider.name,
            model=column.id,
            version=column.params["version"],
            hits=sum(hits),
            expected=len(labels),
            found=[label for label, is_hit in labels if is_hit],
            missed=[label for label, is_hit in labels if not is_hit],
            extras=list(extras[:200]),
            skill_loaded=loaded,
        )

    @functools.cached_property
    def files_hash(self) -> str:
        return "".join(map(tree_hash, [self.base, self.fixture, *self.companions.values()]))


def plain_name(node: Node) -> str:
    if (name := node.name()) == "." or ".." in name or "/" in name or "\\" in name or not name.isprintable():
        raise node.error(f"{name!r} is not a plain name: it may not hold '..' or a slash")
    return name


def read_skill(root: Path, name: Node) -> Tree:
    folder = root / "skills" / plain_name(name)
    if not (folder / "SKILL.md").is_file():
        known = [path.parent.name for path in root.glob("skills/*/SKILL.md")]
        raise name.error(f"there is no {shown(folder / 'SKILL.md')}{suggest(folder.name, known)}")
    return read_tree(folder)


def read_scenarios(root: Path, skill: str) -> list[Scenario]:
    folder = root / "evals" / skill
    folders = sorted(path for path in folder.glob("[!._]*") if path.is_dir()) if folder.is_dir() else []
    if not folders:
        raise UserError(f"the skill {skill} has no scenarios; add {shown(folder / 'NAME' / EXPECTATIONS)}")
    problems, scenarios = Problems(), []
    for each in folders:
        with problems.gather():
            scenarios.append(_scenario(root, each))
    problems.raise_any()
    return scenarios


def _scenario(root: Path, folder: Path) -> Scenario:
    problems = Problems()
    trees: list[Tree] = []
    for part in (folder / "base", folder / "change"):
        with problems.gather():
            if not part.is_dir() or not part.resolve().is_relative_to(folder.parent.parent.resolve()):
                cause = (
                    "it is a link out of evals/" if part.is_dir() else "git keeps no empty folder, so put a file in it"
                )
                raise UserError(f"{shown(folder)}: {part.name}/ is missing; {cause}")
            trees.append(read_tree(part))
    fixture = overlaid(*trees) if len(trees) == 2 else None
    found: dict[str, object] = {}
    with problems.gather():
        document = read_yaml(folder / EXPECTATIONS)
        readers = _Readers(root, document, fixture, problems)
        for key, node in document.mapping().items():
            with problems.gather():
                found |= readers.read(key, node)
        readers.check_required()
    problems.raise_any()
    where = f"{shown(folder / EXPECTATIONS)}:1"
    found |= {"kind": readers.kind, "base": trees[0], "fixture": fixture, "root": root}
    return Scenario(folder.parent.name, folder.name, where, **found)  # type: ignore[arg-type]


class _Readers:
    def __init__(self, root: Path, document: Node, fixture: Tree | None, problems: Problems) -> None:
        self._root, self._document, self._fixture, self._problems = root, document, fixture, problems
        self.kind = ""
        with problems.gather():
            tier = _needed(document, "tier").one_of(["planted-defect", "structural", "smoke"], "tier")
            self.kind = _needed(document, "style").one_of(_SIGNS, "style") if tier == "planted-defect" else tier

    def check_required(self) -> None:
        for key in ("task", *(key for key in _OWN_KEYS.get(self.kind, ()) if key != "verify")):
            with self._problems.gather():
                _needed(self._document, key)

    def read(self, key: str, node: Node) -> Mapping[str, object]:
        known = [*_COMMON, *_OWN_KEYS["apply"], "elements"]
        if key not in known:
            raise node.error(f"unknown key {key!r}{suggest(key, known)}")
        if self.kind and key not in (*_COMMON, *_OWN_KEYS[self.kind]):
            raise node.error(f"{key!r} belongs to another tier or style than {self.kind}")
        match key:
            case "task":
                return {key: node.name()}
            case "timeout":
                return {key: node.seconds()}
            case "skills":
                return {"companions": {item.name(): read_skill(self._root, item) for item in node.items()}}
            case "elements":
                return {key: list(dict.fromkeys(_filled(node)))}
            case "verify":
                return {key: _filled(node) if isinstance(node.value, list) else ["sh", "-c", node.name()]}
            case "expectations" if self.kind:
                return {"defects": self._defects(node)}
        return {}

    def _defects(self, node: Node) -> list[Defect]:
        defects: list[tuple[Defect, Node]] = []
        for item in node.items() or [node]:
            with self._problems.gather():
                defects.append((self._defect(item), item))
        for (first, _), (second, at) in permutations(defects, 2) if self.kind == "report" else ():
            for inner, outer in ((a, b) for a in first.signs for b in second.signs if fold(a) in fold(b)):
                self._problems.add(
                    at.error(
                        f"the keyword {outer!r} holds {inner!r} of another expectation, so one finding would hit both"
                    )
                )
        return [defect for defect, _ in defects]

    def _defect(self, item: Node) -> Defect:
        key = _SIGNS[self.kind]
        fields = item.fields(["file", key], required=["file", key])
        name, signs = posixpath.normpath(fields["file"].name()), _filled(fields[key])
        if self._fixture is not None:
            if name not in self._fixture:
                raise fields["file"].error(f"the fixture has no file {name!r}{suggest(name, self._fixture)}")
            text = self._fixture[name].text.replace("\r\n", "\n")
            for anchor in fields[key].items() if self.kind == "apply" else ():
                if anchor.text().strip() not in text:
                    self._problems.add(anchor.error(f"the anchor {anchor.text()!r} is not in {name}"))
        return Defect(name, tuple(signs))


def _needed(document: Node, key: str) -> Node:
    if key not in document.mapping():
        raise document.error(f"missing key {key!r}")
    return document.mapping()[key]


def _filled(node: Node) -> list[str]:
    """A list of at least one text, none of them empty."""
    return [item.text() for item in node.items() or [node] if item.name()]
