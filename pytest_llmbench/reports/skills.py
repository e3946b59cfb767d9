"""The tables of a skill run. Harnesses stand apart, and no verdict is given."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from statistics import median

from pytest_llmbench.analysis.summary import Summary
from pytest_llmbench.display import clip
from pytest_llmbench.records.result import Result, hits_text, total
from pytest_llmbench.records.run import RunRecord
from pytest_llmbench.records.trial import SkillScore
from pytest_llmbench.reports.figures import UNKNOWN, dollars, figure, seconds
from pytest_llmbench.reports.tables import Table

VERSIONS = ("old", "new", "none")
# Runs that an earlier release stored have no `source` of their own.
_SOURCES = {"old": "the main branch", "new": "the working tree", "none": "no skill installed"}
_FILTERS = ("llm_scenario", "llm_case", "llm_category", "llm_subcategory", "keyword", "markexpr", "deselect")
_SHORT_OPTIONS = {"keyword": "-k", "markexpr": "-m"}
_LONGEST_TASK = 600


def _scores(results: Sequence[Result]) -> list[SkillScore]:
    return [result.skill for result in results if result.skill]


def run_name(result: Result) -> str:
    return f"{result.case}, {result.model}, run {result.repeat + 1}"


def versions(run: RunRecord) -> Table:
    described = {model["params"]["version"]: model["params"] for model in run.settings["models"]}
    rows = [
        [name, own.get("source", _SOURCES[name]), own["blob"], own["hash"] if own["blob"] else ""]
        for name in VERSIONS
        if (own := described.get(name))
    ]
    old, new = described.get("old"), described["new"]
    if old:
        note = "The two versions are identical, so any difference between them is noise." * (old["hash"] == new["hash"])
    else:
        note = "Baseline mode: the skill is not on the main branch, so only new has run."
    # Reports are hidden from agents by the words "SKILL.md blob".
    return Table(f"Bench report: {new['skill']}", ["version", "what it is", "SKILL.md blob", "folder hash"], rows, note)


def commands(run: RunRecord, summary: Summary) -> list[str]:
    """To run it again: one for each harness, since a command pins one model."""
    columns, ran = run.settings["models"], {result.model for result in summary.results}
    pins = {each["provider"]["name"]: each["id"] for each in columns if summary.missing or each["name"] in ran}
    repeats = max([run.settings["repeats"], *(result.repeat + 1 for result in summary.results)])
    shared = [f"--llm-repeat={repeats}"]
    shared += ["--llm-control"] * any(each["params"]["version"] == "none" for each in columns)
    # A run that a resume has widened holds more than its filters select.
    for name in [*(() if run.was_widened else _FILTERS), "llm_timeout", "llm_min_score"]:
        option, given = _SHORT_OPTIONS.get(name, f"--{name.replace('_', '-')}"), run.options.get(name, [])
        shared += [f"{option}={shlex.quote(value)}" for value in (given if isinstance(given, list) else [given])]
    skill = f"pytest --llm-skill={shlex.quote(columns[0]['params']['skill'])}"
    return [
        " ".join([skill, f"--llm-harness={shlex.quote(harness)}", f"--llm-models={shlex.quote(model)}", *shared])
        for harness, model in pins.items()
    ]


def outcome(result: Result) -> str:
    """Its detail without the missed defects, which are listed apart."""
    hits = hits_text([result])
    return hits if result.detail.startswith(f"{hits}; missed ") else result.detail


def by_harness(summary: Summary) -> dict[str, dict[str, list[Result]]]:
    """By a title that names the harness, its model and its version, then by scenario."""
    grouped: dict[str, dict[str, list[Result]]] = {}
    for result, score in zip(summary.results, _scores(summary.results), strict=True):
        grouped.setdefault(f"{score['harness']}, model {score['model']}", {}).setdefault(result.case, []).append(result)
    return {f"{title}, harness version {_harness_versions(own)}": own for title, own in grouped.items()}


def _harness_versions(scenarios: Mapping[str, Sequence[Result]]) -> str:
    """Several, if it was updated before a resume, or since the runs that were reused."""
    found = {result.host or "unknown" for own in scenarios.values() for result in own if result.keys}
    return " and ".join(sorted(found)) or "unknown"


def scenario_tables(name: str, results: Sequence[Result]) -> Iterator[Table]:
    columns = {
        version: own
        for version in VERSIONS
        if (own := [r for r in results if r.skill and r.skill["version"] == version])
    }
    runs = [
        [
            str(repeat + 1),
            *(hits_text([result for result in own if result.repeat == repeat]) or UNKNOWN for own in columns.values()),
        ]
        for repeat in sorted({result.repeat for result in results})
    ]
    times = [[r.latency_s for r in own if r.latency_s is not None] for own in columns.values()]
    spending = [
        ["median time", *(seconds(median(own) if own else None) for own in times)],
        ["tokens", *(figure(total(result.tokens for result in own), ",d") for own in columns.values())],
        ["cost", *(dollars(total(result.cost for result in own)) for own in columns.values())],
    ]
    known = [row for row in spending if set(row[1:]) != {UNKNOWN}]
    about = next((f"Tier: {r.title}. Task: {clip(r.description, _LONGEST_TASK)}" for r in results if r.description), "")
    yield Table(name, ["run", *columns], [*runs, ["aggregate", *map(hits_text, columns.values())], *known], about)
    labels = dict.fromkeys(label for score in _scores(results) for label in [*score["found"], *score["missed"]])
    found = [
        [label, *(f"{sum(label in score['found'] for score in _scores(own))}/{len(own)}" for own in columns.values())]
        for label in sorted(labels)
    ]
    yield Table("", ["found in runs", *columns], found)
