"""The `llmbench` command. It works on stored runs, and never runs cases itself."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from pytest_llmbench.cli import commands
from pytest_llmbench.display import printable
from pytest_llmbench.errors import UserError, describe
from pytest_llmbench.reports.files import WRITERS


def _import(options: argparse.Namespace) -> int:
    from pytest_llmbench.cli.promptfoo import import_project

    return import_project(options.config, options.to)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "llmbench", description="Look at the runs of pytest-llmbench. RUN is an id or 'last'."
    )
    choices = parser.add_subparsers(required=True, metavar="COMMAND")

    init = choices.add_parser("init", help="write a config and example cases; never overwrites")
    init.add_argument("folder", nargs="?", type=Path, default=Path())
    init.set_defaults(command=commands.init)

    move = choices.add_parser("import", help="write a config and cases from a promptfoo project; never overwrites")
    move.add_argument("config", nargs="?", type=Path, default=Path("promptfooconfig.yaml"), metavar="CONFIG")
    move.add_argument("--to", type=Path, default=Path(), metavar="FOLDER", help="default: the current folder")
    move.set_defaults(command=_import)

    runs = choices.add_parser("runs", help="list the stored runs, or delete some")
    runs.add_argument("--delete", nargs="+", metavar="RUN", help="delete these runs")
    runs.add_argument("--keep", metavar="N", help="delete all but the N most recently used")
    runs.add_argument("--older-than", metavar="DAYS", help="delete those that were last used longer ago")
    runs.set_defaults(command=commands.runs)

    show = choices.add_parser("show", help="show prompts, replies, reasoning, extraction and verdicts")
    show.add_argument("run", nargs="?", default="last", metavar="RUN")
    show.add_argument("case", nargs="?", metavar="CASE", help="a case's id, or a part of one")
    show.add_argument("--model", help="only this model")
    show.add_argument("--failed", action="store_true", help="only what did not pass")
    show.set_defaults(command=commands.show)

    mark = choices.add_parser("mark", help="record your own verdict on a reply, which then counts in every run")
    mark.add_argument("run", metavar="RUN")
    mark.add_argument("case", metavar="CASE")
    mark.add_argument("--model", help="needed if the run has several")
    verdict = mark.add_mutually_exclusive_group(required=True)
    verdict.add_argument("--pass", dest="passed", action="store_true")
    verdict.add_argument("--fail", dest="passed", action="store_false")
    mark.add_argument("--why", default="", metavar="TEXT")
    for name in ("repeat", "variant", "temperature"):
        mark.add_argument(f"--{name}", type=float, metavar="N", help="needed if the run has several")
    mark.set_defaults(command=commands.mark)

    report = choices.add_parser("report", help="print a run's tables, or write its reports")
    report.add_argument("run", nargs="?", default="last", metavar="RUN")
    for kind in WRITERS:
        report.add_argument(
            f"--{kind}", f"--llm-{kind}", nargs="?", const="-", metavar="PATH", help="default: standard output"
        )
    report.set_defaults(command=commands.report)

    compare = choices.add_parser("compare", help="compare two runs case by case; exits with 1 on a real drop")
    compare.add_argument("old", metavar="OLD", help="the baseline: a run, or a file from --llm-json")
    compare.add_argument("new", nargs="?", default="last", metavar="NEW", help="the same; default: last")
    compare.add_argument("--margin", default="0.05", help="the difference that counts as none (default: 0.05)")
    compare.set_defaults(command=commands.compare)

    serve = choices.add_parser("serve", help="start the dashboard; needs the web extra")
    serve.add_argument("--port", type=int, default=7357, help="default: 7357")
    serve.add_argument(
        "--host", default="127.0.0.1", help="default: 127.0.0.1; any other needs the token that it prints"
    )
    serve.set_defaults(command=commands.serve)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    gc.set_threshold(100_000)  # a stored run is many objects and no garbage
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status: int = options.command(options)
        sys.stdout.flush()
    except UserError as error:
        print(f"llmbench: {printable(describe(error))}", file=sys.stderr)
        return 2
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return status
