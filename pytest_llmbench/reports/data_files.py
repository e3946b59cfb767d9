"""Results for programs and spreadsheets, written a row at a time."""

import csv
import json
from dataclasses import fields
from typing import Any, TextIO

from pytest_llmbench.analysis.fitness import Fitness
from pytest_llmbench.analysis.summary import ROLLUPS, Rollup
from pytest_llmbench.display import printable
from pytest_llmbench.engine.results_file import FORMAT
from pytest_llmbench.records.codec import to_data
from pytest_llmbench.records.result import Result
from pytest_llmbench.records.trial import SkillScore
from pytest_llmbench.reports.report import Report
from pytest_llmbench.scoring.reply import Reply

_RUN_FIELDS = (
    "id", "complete", "command", "seed", "partial", "started_at", "git_commit", "catalog_version", "spent",
    "may_have_spent", "stopped_early", "selection", "reuse", "dropped",
)  # fmt: skip
RESULT_COLUMNS = (
    "case", "category", "subcategory", "model", "repeat", "variant", "temperature", "status", "score", "detail",
    "extracted", "truncated", "flag", "prompt_tokens", "completion_tokens", "latency_s", "ttft_s", "cost",
    "served_model", "must_pass", "fingerprint", "task_type", "library", "title", "risk", "final_score",
    "final_score_mode", "needs_review", "deterministic_passed", "validator_passed", "final_passed",
    "deterministic_score", "tokens_per_s", "validator_status", "cached_tokens", "reasoning_tokens", "host", "queue_s",
    "steps", "reused", "description", "reading", "unclear", "marked",
)  # fmt: skip
"""Of the CSV and the JSON alike. Each is a field or a property of `Result`."""


_NOT_IN_A_CELL = (
    "was_unasked",
    "other_host",
    "checks",
    "named_checks",
    "check_names",
    "labels",
    "slices",
    "metrics",
    "scoring",
    "file",
    "content",
    "read_back",
    "criteria",
    "mark",
)


def _row(result: Result, reply: str | None) -> dict[str, Any]:
    return {name: getattr(result, name) for name in RESULT_COLUMNS} | {"reply": reply, **(result.skill or {})}


def _turn(reply: Reply) -> dict[str, Any]:
    turn: dict[str, Any] = {"reply": reply.text, "tool_calls": [vars(call) for call in reply.tool_calls]}
    if (episode := reply.completion.episode) is None:
        return turn
    turn["reply"] = None if episode.error else reply.text
    return turn | {
        "trajectory": to_data(episode.steps),
        "documents": to_data(episode.documents),
        "state": episode.state,
    }


def full_row(report: Report, result: Result) -> dict[str, Any]:
    """With what does not fit in a spreadsheet's cell, and what a baseline needs to be paired and scored again."""
    judge = result.judge and {**result.judge, "raw_reply": report.judge_text(result)}
    turns = list(map(_turn, report.replies(result)))
    last = turns.pop() if turns else {"reply": None, "tool_calls": []}
    kept = {name: getattr(result, name) for name in _NOT_IN_A_CELL}
    return _row(result, last["reply"]) | last | kept | {"earlier_turns": turns, "judge": judge}


def _rollup_rows(rollup: Rollup, key: str) -> list[dict[str, Any]]:
    return [
        {key: group, "model": model, "errors": cell.errors, "pass_rate": cell.pass_rate}
        | (vars(cell.estimate) if cell.estimate else {"mean": None, "ci": None, "cases": 0})
        for group, cells in rollup.items()
        for model, cell in cells.items()
    ]


def overview(report: Report) -> dict[str, Any]:
    """All but the results. It holds dataclasses, so dump it with `default=vars`."""
    summary = report.summary
    rollups = {name: _rollup_rows(rollup, ROLLUPS[name]) for name, rollup in summary.rollups.items()}
    unknown = dict.fromkeys(field.name for field in fields(Fitness))
    fits = {model: vars(fit) for model, fit in summary.fitness.items()}
    return {
        "format": FORMAT,
        "run": {name: getattr(report.run, name) for name in _RUN_FIELDS}
        | {"notes": [*report.run.notes, *report.run.latest_notes], "missing": summary.missing},
        "gate": summary.gate,
        "models": [vars(model) | fits.get(model.model, unknown) for model in summary.models],
        **rollups,
        "slices": [{"by": by, **row} for by, rollup in summary.slices.items() for row in _rollup_rows(rollup, "value")],
        "labels": summary.labels,
        "weak_spots": summary.weak_spots,
        "judge_against_marks": summary.agreement,
        "sweep": summary.sweep,
        "comparisons": summary.comparisons,
        "decision": summary.decision,
        "baseline": summary.drift,
    }


def write_json(report: Report, out: TextIO) -> None:
    """One result a line, so that a committed baseline makes a readable diff."""
    summary, head = report.summary, overview(report)
    out.write("{" + "".join(f'"{name}": {json.dumps(part, default=vars)},\n ' for name, part in head.items()))
    out.write('"results": [')
    for index, result in enumerate(summary.results):
        out.write(f"{',' if index else ''}\n  {json.dumps(full_row(report, result))}")
    out.write("\n]}\n")


def write_csv(report: Report, out: TextIO) -> None:
    writer = csv.writer(out)
    of_skills = [name for name in SkillScore.__annotations__ if name != "model" and report.summary.is_skill_run]
    checks = list(dict.fromkeys(name for model in report.summary.models for name in model.checks))
    own = [*(f"check:{name}" for name in checks), *(f"by:{by}" for by in report.summary.slices)]
    writer.writerow([*RESULT_COLUMNS, "reply", *of_skills, *own])
    for result in report.summary.results:
        named, slices = result.named_checks or {}, result.slices or {}
        more = [*map(named.get, checks), *(list(slices.get(by, ())) for by in report.summary.slices)]
        writer.writerow(map(_cell, [*_row(result, report.reply_text(result)).values(), *more]))


def _cell(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    value = "; ".join(value) if isinstance(value, list) else value
    if not isinstance(value, str):
        return value
    return "'" * value.lstrip().startswith(("=", "+", "-", "@", "＝", "＋", "－", "＠")) + printable(value)
