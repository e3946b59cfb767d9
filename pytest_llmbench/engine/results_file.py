"""Reading a file that `--llm-json` wrote, in any format so far."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_llmbench.analysis.selection import CATALOG
from pytest_llmbench.cases.catalog import ROOT
from pytest_llmbench.errors import UserError
from pytest_llmbench.inputs.files import read_text, shown
from pytest_llmbench.records.codec import from_data
from pytest_llmbench.records.completion import Call, Completion
from pytest_llmbench.records.episode import Episode
from pytest_llmbench.records.result import Judgement, Result, upgraded
from pytest_llmbench.records.trial import TrialId

FORMAT = 2
_NO_JUDGEMENT = Judgement(validator_status="ok", model="", error=None, attempts=0, cost=None, keys=[], verdict=None)
_MAX_FILE_MB = 1024


@dataclass(frozen=True)
class ResultsFile:
    format: int
    run: Mapping[str, Any]
    results: list[Result]
    replies: dict[TrialId, list[Completion]]


def holds_results(path: Path) -> bool:
    with suppress(UserError):
        return path.is_file() and bool(read_results(path))
    return False


def read_results(path: Path) -> ResultsFile:
    name = shown(path)
    try:
        document = json.loads(read_text(path, _MAX_FILE_MB))
    except (ValueError, RecursionError) as error:
        line, cause = getattr(error, "lineno", 1), getattr(error, "msg", error)
        raise UserError(f"{name}:{line}: the file is damaged, and not valid JSON: {cause}") from None
    if not isinstance(document, dict) or not isinstance(document.get("results"), list) or "format" not in document:
        raise UserError(f"{name}: this is not a file that --llm-json wrote")
    if document["format"] not in range(1, FORMAT + 1):
        raise UserError(
            f"{name}: it has format {document['format']!r}, and this version reads up to {FORMAT}; "
            "upgrade pytest-llmbench"
        )
    found = ResultsFile(document["format"], document["run"] if isinstance(document.get("run"), dict) else {}, [], {})
    has_catalog = found.format == 1 and "--llm-catalog" in str(found.run.get("command"))
    for position, row in enumerate(document["results"]):
        try:
            found.results.append(result := _result(row, position, has_catalog))
            if isinstance(row.get("reply"), str):
                found.replies[result.id] = [_completion(turn) for turn in [*(row.get("earlier_turns") or ()), row]]
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise UserError(f"{name}: results[{position}] is damaged: {error}") from None
    return found


def _result(row: dict[str, Any], position: int, has_catalog: bool) -> Result:
    given: dict[str, Any] = {"category": "", "subcategory": "", "has_rubric": row.get("final_passed") is not None}
    given |= {name: value for name, value in row.items() if value is not None or name == "temperature"}
    if "judge" in given:
        given["judge"] = _NO_JUDGEMENT | row["judge"]
    if "harness" in row:
        given |= {"skill": row, "model": f"{row['harness']} {row['version']}"}
    if row.get("status") in ("error", "skipped"):
        given["score"] = None
    result = from_data(Result, upgraded(given) | {"position": position})
    if result.status not in ("error", "skipped") and not (result.score is not None and 0 <= result.score <= 1):
        raise ValueError(f"{result.case}: its score is {result.score!r}")
    return result.but(file=CATALOG) if has_catalog and (ROOT / result.category).is_dir() else result


def _completion(turn: Mapping[str, Any]) -> Completion:
    if "trajectory" in turn:
        episode = {"steps": turn["trajectory"], "documents": turn.get("documents"), "state": turn.get("state")}
        return Completion(turn["reply"], episode=from_data(Episode, episode))
    return Completion(turn["reply"], tool_calls=from_data(tuple[Call, ...], turn.get("tool_calls") or ()))
