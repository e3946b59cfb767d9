"""The report for a pull request or a CI job page: the verdict first, the details folded."""

from dataclasses import replace
from typing import TextIO

from pytest_llmbench.display import clip
from pytest_llmbench.records.result import Result, hits_text
from pytest_llmbench.reports import prose, skills, tables
from pytest_llmbench.reports.breakdowns import breakdowns
from pytest_llmbench.reports.markup import MAX_BYTES, bullets, escaped, fenced, section, table_lines
from pytest_llmbench.reports.remarks import remarks, stops
from pytest_llmbench.reports.report import Report
from pytest_llmbench.reports.tables import Table

_LEAST_TRANSCRIPT_BYTES = 900
_MOST_LISTED = 10


def write(report: Report, out: TextIO) -> None:
    (_write_skill_run if report.summary.is_skill_run else _write_model_run)(report, out)


def _write_model_run(report: Report, out: TextIO) -> None:
    summary, run = report.summary, report.run
    verdict = prose.verdict(run, summary)
    headline = "llmbench" if summary.gate is None else f"llmbench: gate {'passed' if summary.gate.passed else 'failed'}"
    repeats = tables.repeats(summary)
    problems = [
        [r.case, r.model, r.status, clip(r.detail, 200)]
        for r in summary.results
        if r.status in ("partial", "failed", "error") and r.flag != "stopped"
    ]
    sections = [
        (None, [f"## {headline}", "", *bullets(verdict)]),
        (None, table_lines(tables.decision(summary))),
        (None, bullets(prose.comparisons(run, summary))),
        (None, bullets([*remarks(run, summary), *stops(summary)])),
        ("Against the baseline", bullets(prose.drift(summary.drift, summary.margin))),
        ("Per model", table_lines(tables.per_model(summary))),
        ("Repeats", [*table_lines(repeats), "", *bullets(prose.flaky(summary))] if repeats else []),
        ("Needs review", bullets(prose.review(summary))),
        *(
            (table.title, table_lines(table))
            for table in [
                *breakdowns(run, summary)[:30],
                *tables.rollups(summary),
                *tables.fitness(summary),
                *tables.sweep(summary),
            ]
        ),
        ("Score per test", table_lines(tables.per_test(summary, most_cases=1000))),
        ("What did not pass", table_lines(Table("", ["test", "model", "status", "why"], problems)) if problems else []),
    ]
    ending = f"<sub>{escaped(prose.footer(run))}: {escaped(clip(run.command, 500))}</sub>\n"
    room = MAX_BYTES - len(ending.encode())
    sections = [(title, lines) for title, lines in sections if lines]
    for index, (title, lines) in enumerate(sections):
        # Every later section keeps room for its first lines.
        text = section(title, lines, room - 1000 * (len(sections) - index - 1))
        room -= len(text.encode())
        out.write(text)
    out.write(ending)


def _write_skill_run(report: Report, out: TextIO) -> None:
    summary, run = report.summary, report.run
    versions = skills.versions(run)
    # The CI of devskills looks for a line that starts with "# Bench report:".
    lines = [f"# {escaped(versions.title)}", "", *bullets(prose.verdict(run, summary)), "", *table_lines(versions)]
    lines += ["", "To reproduce, with these versions:", "", *fenced("\n".join(skills.commands(run, summary)), "sh")]
    for harness, scenarios in skills.by_harness(summary).items():
        lines += ["", f"## {escaped(harness)}"]
        for name, results in scenarios.items():
            lines += ["", f"### {escaped(name)}"]
            for table in skills.scenario_tables(name, results):
                lines += [*["", escaped(table.note)] * bool(table.note), "", *table_lines(replace(table, note=""))]
    out.write(head := section(None, [*lines, "", "## Transcripts"], MAX_BYTES * 2 // 3))
    room = MAX_BYTES - len(head.encode()) - 200
    for done, result in enumerate(summary.results):
        if room < _LEAST_TRANSCRIPT_BYTES:
            out.write(f"{len(summary.results) - done:,} more transcripts are left out; `llmbench show` has them all.\n")
            break
        share = max(room // (len(summary.results) - done), _LEAST_TRANSCRIPT_BYTES)
        title = f"{skills.run_name(result)}: {hits_text([result])}"
        out.write(text := section(title, _transcript(report, result, share - 400), share - len(title)))
        room -= len(text.encode())


def _transcript(report: Report, result: Result, room: int) -> list[str]:
    assert result.skill is not None
    notes = bullets([clip(skills.outcome(result), 300)])
    for kind, listed in (("Missed", result.skill["missed"]), ("Extra", result.skill["extras"])):
        notes += bullets(f"{kind}: {clip(each, 160)}" for each in listed[:_MOST_LISTED])
        notes += bullets([f"{kind}: {len(listed) - _MOST_LISTED:,} more"] * (len(listed) > _MOST_LISTED))
    room -= sum(len(note.encode()) for note in notes)
    texts = {"Reply": report.reply_text(result)}
    if work := report.agent_work(result):
        texts["Diff"] = work["diff"]
        texts |= {"Output": work["stdout"], "Errors": work["stderr"]} if work["error"] else {}
    shown = {title: text for title, text in texts.items() if text and text.strip()}
    for title, text in shown.items():
        notes += ["", f"{title}:", "", *fenced(text, "diff" * (title == "Diff"), max(room // len(shown) - 60, 40))]
    return notes
