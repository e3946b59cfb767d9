"""What a skill run consists of: the scenarios, the versions and the harnesses."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

from pytest_llmbench.errors import Problems, suggest
from pytest_llmbench.inputs.files import shown
from pytest_llmbench.inputs.nodes import Node
from pytest_llmbench.inputs.yaml_file import read_yaml
from pytest_llmbench.records.run import git_commit
from pytest_llmbench.records.settings import Model, Provider, Settings
from pytest_llmbench.skills.git import Repository
from pytest_llmbench.skills.harnesses import BUILT_IN, Harness, Login, filled
from pytest_llmbench.skills.hiding import off_limits
from pytest_llmbench.skills.scenarios import EXPECTATIONS, Scenario, plain_name, read_scenarios, read_skill
from pytest_llmbench.skills.tree import Tree, tree_hash

_RUNS = 3
_KEYS = ("models", "harnesses", "main_branch", "prices")


@dataclass(frozen=True)
class Bench:
    """`versions` maps old, new and none to their files. `hidden` are the paths that no agent may read."""

    scenarios: Sequence[Scenario]
    versions: Mapping[str, Tree] = field(default_factory=dict)
    harnesses: Mapping[str, Harness] = field(default_factory=dict)
    hidden: Sequence[str] = ()


def project_root(start: Path) -> Path:
    return next((folder for folder in (start, *start.parents) if (folder / "evals").is_dir()), start)


def every_scenario(root: Path) -> list[Scenario]:
    problems, scenarios = Problems(), []
    for skill in sorted({path.parent.parent.name for path in root.glob(f"evals/*/*/{EXPECTATIONS}")}):
        with problems.gather():
            scenarios += read_scenarios(root, skill) if (root / "skills" / skill).is_dir() else []
    problems.raise_any()
    return scenarios


def chosen_scenarios(root: Path, options: Mapping[str, Node]) -> list[Scenario]:
    scenarios = read_scenarios(root, plain_name(options["skill"]))
    if "scenario" not in options:
        return scenarios
    names, known = list(map(plain_name, _listed(options["scenario"]))), [scenario.name for scenario in scenarios]
    if unknown := [name for name in names if name not in known]:
        raise options["scenario"].error(f"there is no scenario {unknown[0]!r}{suggest(unknown[0], known)}")
    return [scenario for scenario in scenarios if scenario.name in names]


def load_bench(root: Path, options: Mapping[str, Node], resumed: Sequence[Model] = ()) -> tuple[Bench, Settings]:
    """A column of the run is a harness with a version, and so stands in the settings as a model.

    Those of a `resumed` run stay as they were described, while their files are the same.
    """
    skill, problems = plain_name(options["skill"]), Problems()
    config: Mapping[str, Node] = {}
    with problems.gather():
        new = read_skill(root, options["skill"])
    with problems.gather():
        scenarios = chosen_scenarios(root, options)
    with problems.gather():
        path = root / "evals" / "bench.yaml"
        document = read_yaml(path) if path.exists() else Node("", shown(path), 0)
        config = document.mapping()
        with problems.gather():
            document.fields(_KEYS)
        pinned = _pinned(document, _harnesses(config, root, problems), options)
    with problems.gather():
        repository = Repository(root, config["main_branch"].name() if "main_branch" in config else None)
    problems.raise_any()
    versions = _versions(repository, root, skill, new)
    if "control" in options:
        versions["none"] = {}, {"blob": ""}
    columns = [
        Model(
            f"{harness.name} {name}",
            model,
            Provider(harness.name, f"harness:{harness.name}", one_model_at_a_time=False),
            None,
            {"skill": skill, "version": name, "hash": tree_hash(tree), "command": _hash(harness), **facts},
        )
        for harness, model in pinned
        for name, (tree, facts) in versions.items()
    ]
    settings = Settings(
        tuple(next((each for each in resumed if _is_same(each, column)), column) for column in columns),
        request_timeout=options["timeout"].seconds() if "timeout" in options else None,
        repeats=options["repeat"].integer() if "repeat" in options else _RUNS,
    )
    trees = {name: tree for name, (tree, _) in versions.items()}
    return Bench(scenarios, trees, {harness.name: harness for harness, _ in pinned}, off_limits(root, skill)), settings


def _versions(repository: Repository, root: Path, skill: str, new: Tree) -> dict[str, tuple[Tree, dict[str, Any]]]:
    """The files of each, and what a report says of them."""
    # Where the skill's folder is a link, git knows its files by their real place.
    folder = os.path.relpath((root / "skills" / skill).resolve(), root.resolve())
    versions = {}
    if old := repository.at(repository.main_commit, folder):
        versions["old"] = (
            old[0],
            {"blob": old[1], "source": f"{repository.main_branch} at {repository.main_commit[:10]}"},
        )
    source = "the working tree"
    if head := git_commit(root):
        committed = repository.at(head, folder)
        source += f" at {head[:10]}" + ", with uncommitted changes" * (not committed or committed[0] != new)
    return versions | {"new": (new, {"blob": repository.blob_id(f"skills/{skill}/SKILL.md"), "source": source})}


def as_asked(column: Model) -> Model:
    """Without what only describes it, so that a stored run is still found after a commit."""
    return replace(column, params={name: value for name, value in column.params.items() if name != "source"})


def _is_same(then: Model, now: Model) -> bool:
    return (then.name, then.id, {**then.params, "source": ""}) == (now.name, now.id, {**now.params, "source": ""})


def _hash(harness: Harness) -> str:
    """The command itself is not stored, since it may hold a key."""
    return hashlib.sha256(repr([harness.command, harness.skills_dir]).encode()).hexdigest()[:16]


def _listed(option: Node) -> list[Node]:
    return [replace(option, value=name) for name in dict.fromkeys(map(str.strip, option.text().split(",")))]


def _harnesses(config: Mapping[str, Node], root: Path, problems: Problems) -> dict[str, Harness]:
    harnesses = dict(BUILT_IN)
    for name, node in config["harnesses"].mapping().items() if "harnesses" in config else ():
        harnesses[name] = Harness(name, (), "")
        with problems.gather():
            harnesses[name] = _own_harness(name, node, root)
    return harnesses


def _own_harness(name: str, node: Node, root: Path) -> Harness:
    fields = node.fields(["command", "skills_dir", "login", "version"], required=["command", "skills_dir"])
    command = _command(fields["command"], root, '[my-agent, "{prompt}"]')
    version = _command(fields["version"], root, "[my-agent, --version]") if "version" in fields else []
    logins = [Login(_inner_path(item)) for item in fields["login"].items()] if "login" in fields else []
    return Harness(name, command, _inner_path(fields["skills_dir"]), logins=logins, version=version)


def _command(node: Node, root: Path, example: str) -> list[str]:
    if not isinstance(node.value, list) or not node.value:
        raise node.error(f"expected a list of arguments, such as {example}")
    program, *arguments = (filled(text, root=str(root)) for text in node.texts())
    return [str(root / program) if "/" in program else program, *arguments]


def _inner_path(node: Node) -> str:
    path = PurePosixPath(node.name())
    if path.is_absolute() or not path.parts or ".." in path.parts or path.parts[0] in (".git", "~"):
        raise node.error(f"expected a relative path without '..', found {node.name()!r}")
    return str(path)


def _pinned(config: Node, known: Mapping[str, Harness], options: Mapping[str, Node]) -> list[tuple[Harness, str]]:
    pins = config.mapping().get("models", replace(config, value={}))
    chosen = _listed(options.get("harness", Node("claude", "--llm-harness", 0)))
    if (override := options.get("models")) and (len(chosen) > 1 or "," in override.text()):
        raise override.error("with --llm-skill it names one model, for one harness; pin the others in evals/bench.yaml")
    problems, pinned = Problems(), []
    for name, node in [*pins.mapping().items(), *((each.text(), each) for each in chosen)]:
        if name not in known:
            problems.add(node.error(f"unknown harness {name!r}{suggest(name, known)}"))
    for name in (each.text() for each in chosen if each.text() in known):
        with problems.gather():
            if not (model := override or pins.mapping().get(name)):
                raise pins.error(f"the harness {name} has no pinned model; add models: {{{name}: MODEL}}")
            pinned.append((known[name], model.name()))
    problems.raise_any()
    return pinned
