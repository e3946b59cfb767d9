"""What a YAML case makes of one reply that its author tries."""

import functools
import json
from dataclasses import replace
from typing import Any

from pytest_llmbench.cases.case import Case, Example
from pytest_llmbench.cases.selfcheck import Script, grade, played, scripted
from pytest_llmbench.errors import Unavailable
from pytest_llmbench.records.settings import Standards

_NEEDS_A_JUDGE = "Only a judge can score this."


def try_reply(case: Case, reply: Example, standards: Standards) -> dict[str, Any]:
    """No judge is asked. The other checks still give their verdicts, but the case then has no score."""
    own = {n: pair for n, pair in enumerate(case.checks) if not getattr(pair[0], "criteria", ())}
    checks: list[dict[str, Any]] = [{"name": name, "score": None, "detail": _NEEDS_A_JUDGE} for name in _names(case)]
    if case.rubric and case.rubric.text:
        checks.append({"name": "rubric", "score": None, "detail": _NEEDS_A_JUDGE})
    script: Script = scripted(reply)
    if case.target and case.target.kind == "world":
        script = functools.partial(played, case, script)
    try:
        result = grade(replace(case, checks=list(own.values())), lambda _: None, script, standards)
    except Unavailable as missing:
        return {"status": "skipped", "score": None, "detail": str(missing), "checks": []}
    if result.score is None or result.flag:
        return {"status": result.status, "score": result.score, "detail": result.detail, "checks": []}
    parts = [(part["score"], part["detail"]) for part in result.checks] or [(result.score, result.detail)]
    for number, (score, detail) in zip(own, parts, strict=False):
        checks[number] |= {"score": score, "detail": detail}
    if case.needs_a_judge:
        return {"status": "needs a judge", "score": None, "detail": "", "checks": checks}
    doubt = "The answer is unclear, so this is a guess. A run with a judge has it read back." * result.unclear
    return {"status": result.status, "score": result.score, "detail": doubt, "checks": checks}


def _names(case: Case) -> list[str]:
    """In the order of its checks: the type's, the listed ones, and the schema's."""
    written = json.loads(case.checks_text()) or []
    listed = [
        item if isinstance(item, str) else str(item.get("name") or next(key for key in item if key != "weight"))
        for item in (written if isinstance(written, list) else [written])
    ]
    return [*filter(None, [case.task_type]), *listed, "schema"][: len(case.checks)]
