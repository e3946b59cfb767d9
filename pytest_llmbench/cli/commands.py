"""One function a command. Each returns the exit code."""

import shutil
import time
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from pytest_llmbench.display import plural, printable, some
from pytest_llmbench.engine.earlier import compare_runs
from pytest_llmbench.engine.marks import add_mark, with_marks
from pytest_llmbench.engine.store.store import Store
from pytest_llmbench.errors import UserError, suggest
from pytest_llmbench.inputs.files import shown
from pytest_llmbench.inputs.nodes import Node
from pytest_llmbench.project import find_project
from pytest_llmbench.records.prompt import transcript
from pytest_llmbench.records.result import Result
from pytest_llmbench.records.run import RunRecord
from pytest_llmbench.reports import figures, prose, skills, tables, terminal
from pytest_llmbench.reports.files import WRITERS, check_writable, report_path, write_reports
from pytest_llmbench.reports.report import judge_text
from pytest_llmbench.reports.stored import stored_report
from pytest_llmbench.reports.trajectory import episode_texts
from pytest_llmbench.scoring.reply import Reply

_STARTER = Path(__file__).parent / "starter"


def init(options: Namespace) -> int:
    for source in sorted(_STARTER.glob("*.*")):
        # Under its real name the example would be collected wherever this package lies.
        target = options.folder / source.name.replace("example.yaml", "example.llm.yaml")
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("xb") as file:
                file.write(source.read_bytes())
            print(f"wrote {target}")
        except FileExistsError:
            print(f"kept {target}, which exists already")
        except OSError as error:
            raise UserError(f"cannot write {target}: {error.strerror}") from None
    print("\nTry the checks offline:  pytest --llm-selfcheck\nThen run a model:        pytest --llm-models=NAME")
    return 0


def runs(options: Namespace) -> int:
    with closing(Store(_store_folder(), create=False)) as store:
        if options.delete or options.keep is not None or options.older_than is not None:
            return _delete(store, options)
        rows = [
            [run.id, _state(run, store), f"{run.planned:,}", ", ".join(run.model_names), run.name]
            for run in store.runs()
        ]
    _print(
        terminal.table_lines(
            tables.Table("The most recent first", ["run", "state", "trials", "models", "name"], rows), 10_000
        )
    )
    return 0


def _delete(store: Store, options: Namespace) -> int:
    """With both `--keep` and `--older-than`, a run stays if either keeps it."""
    stored = store.runs()
    if options.delete:
        chosen = list({run.id: run for run in map(store.find, options.delete)}.values())
    else:
        keep = 0 if options.keep is None else Node(options.keep, "--keep", 0).integer(low=0)
        days = (
            0 if options.older_than is None else Node(options.older_than.removesuffix("d"), "--older-than", 0).number()
        )
        chosen = [run for run in stored[keep:] if store.last_used(run.id) <= time.time() - days * 86_400]
    if going := [run.id for run in chosen if store.is_running(run.id) or store.is_running(run.replies_of)]:
        if options.delete:
            raise UserError(f"run {going[0]} is still going; nothing was deleted")
        chosen = [run for run in chosen if run.id not in going]
    store.delete([run.id for run in chosen])
    names = f": {some([run.id for run in chosen])}" * bool(chosen)
    _print([f"Deleted {plural(len(chosen), 'run')}{names}. The store holds {len(stored) - len(chosen):,}."])
    return 0


def _state(run: RunRecord, store: Store) -> str:
    state = store.state_of(run) + " (--lf)" * run.partial
    gate = "" if run.gate is None else ", gate passed" if run.gate["passed"] else ", gate failed"
    origin = f", {run.replies_of} before a resume" if run.is_earlier_state else f", re-score of {run.replies_of}"
    return state + gate + origin * (run.replies_of != run.id)


def show(options: Namespace) -> int:
    with closing(Store(_store_folder(), create=False)) as store:
        run = store.find(options.run)
        results = _chosen(with_marks(store.results(run.id), store, run), run, options)
        _print([prose.footer(run) + f": {run.command}"])
        for result in results:
            if not options.failed or result.status not in ("passed", "skipped"):
                _print(_trial_lines(result, run, store))
    return 0


def _chosen(results: list[Result], run: RunRecord, options: Namespace) -> list[Result]:
    for field, wanted in (("case", options.case), ("model", options.model)):
        if wanted is not None:
            names = list(dict.fromkeys(getattr(result, field) for result in results))
            if not (chosen := {wanted} & set(names) or {name for name in names if wanted in name}):
                raise UserError(f"run {run.id} has no {field} {wanted!r}{suggest(wanted, names)}")
            results = [result for result in results if getattr(result, field) in chosen]
    return results


def mark(options: Namespace) -> int:
    with closing(Store(_store_folder(), create=False)) as store:
        run = store.find(options.run)
        results = _chosen(store.results(run.id), run, options)
        for field in ("case", "model", "repeat", "variant", "temperature"):
            if field not in ("case", "model") and (wanted := getattr(options, field)) is not None:
                results = [result for result in results if getattr(result, field) == wanted]
            if len(found := list(dict.fromkeys(str(getattr(result, field)) for result in results))) != 1:
                how = "give the case's whole id" if field == "case" else f"choose one with --{field}"
                raise UserError(
                    f"a mark is for one reply; {how}: {some(found)}" if found else f"run {run.id} has no such {field}"
                )
        path = add_mark(store, run, result := results[0], options.passed, options.why)
    verdict = "pass" if options.passed else "fail"
    _print([f"Marked {result.case} on {result.model} as a {verdict}, in {shown(path)}. Commit that file."])
    return 0


def _trial_lines(result: Result, run: RunRecord, store: Store) -> Iterator[str]:
    repeat = f", repeat {result.repeat}" if run.settings["repeats"] > 1 else ""
    variant = f", variant {result.variant}," if run.settings["variants"] > 1 else ""
    heat = f" at {result.temperature:g}" if run.settings.get("is_sweep") else ""
    which = skills.run_name(result) if result.skill else f"{result.case}{variant} on {result.model}{heat}{repeat}"
    yield from ["", f"== {which}"]
    parts: dict[str, str | None] = {"tier": result.title} if result.skill else {"description": result.description}
    if result.keys:
        reply = Reply(store.completion(run.replies_of, result.keys[-1]))
        parts |= {
            "prompt": transcript(store.prompt(run.replies_of, result.keys[-1]).messages),
            **episode_texts(reply),
            "reasoning": reply.reasoning,
            "reply": reply.text,
            "tool calls": "\n".join(f"{call.name}({call.arguments})" for call in reply.completion.tool_calls),
            "extracted": result.extracted,
            **{name: work[name] for name in ("diff", "stdout", "stderr") if (work := reply.completion.work)},
            "checks": "\n".join(
                f"{name}: {figures.score(value)}" for name, value in (result.named_checks or {}).items()
            ),
            "metrics": "\n".join(
                f"{name}: {figures.figure(metric['value'], '.3g')} ({metric['evaluation_mode']})"
                for name, metric in (result.metrics or {}).items()
            ),
            "judge": judge_text(result, run, store),
            "judge error": result.judge_error,
            "criteria": "\n".join(
                f"{'pass' if ruling['passed'] else 'FAIL'}: {text}: {ruling['reason']}"
                for text, ruling in ((result.criteria and result.criteria["verdict"]) or {}).items()
            ),
            "reading": result.reading and result.reading + ", unclear" * result.unclear,
            "read back": "\n".join(
                store.completion(run.replies_of, key).content
                for key in (result.read_back["keys"] if result.read_back else ())
            ),
            "mark": result.mark and f"{result.marked}: {result.mark['why'] or 'no reason given'}",
        }
    if result.skill:
        parts |= {"missed": "\n".join(result.skill["missed"]), "extras": "\n".join(result.skill["extras"])}
    for title, text in parts.items():
        yield from [f"{title}:", *(f"  | {line}".rstrip() for line in text.split("\n"))] if text else []
    score = "" if result.score is None else f", score {figures.score(result.score)}"
    detail = skills.outcome(result) if result.skill else result.detail
    first, *traceback = detail.split("\n") if result.status == "error" else [" ".join(detail.split())]
    yield from [f"verdict: {result.status}{score}: {first}", *(f"  | {line}" for line in traceback)]
    if result.judge:
        yield f"the checks' own score: {figures.score(result.deterministic_score)}"
        yield f"final score: {figures.score(result.final_score)} ({result.final_score_mode})"
    if result.keys:
        tokens = " + ".join(figures.figure(count, "d") for count in (result.prompt_tokens, result.completion_tokens))
        steps = "" if result.steps is None else f"steps: {result.steps}, "
        spent = f"latency: {figures.seconds(result.latency_s)}, cost: {figures.dollars(result.cost)}"
        yield f"{steps}tokens: {tokens}, {spent}" + ", reused from an earlier run" * result.reused
        yield from [f"{'harness version' if result.skill else 'host'}: {result.host}"] * bool(result.host)


def report(options: Namespace) -> int:
    targets = {kind: report_path(path, Path()) for kind in WRITERS if (path := getattr(options, kind))}
    for path in targets.values():
        check_writable(path)
    with closing(Store(_store_folder(), create=False)) as store:
        found = stored_report(store, options.run)
        write_reports(found, targets)
        if not targets:
            _print([prose.footer(found.run), *terminal.render(found, _width(), every_case=True)])
    return 0


def compare(options: Namespace) -> int:
    margin = Node(options.margin, "--margin", 0).number(0, 1)
    old_name, new_name, summary = compare_runs(options.old, options.new, _store_folder(), margin)
    _print([f"{new_name} against the baseline {old_name}"])
    for sentences in (prose.drift(summary.drift, margin), prose.gate(summary)):
        _print(terminal.paragraphs(_width(), sentences))
    return 0 if summary.gate and summary.gate.passed else 1


def serve(options: Namespace) -> int:
    try:
        from pytest_llmbench.dashboard.server import serve
    except ModuleNotFoundError as missing:
        raise UserError(f"the dashboard needs {missing.name}: pip install 'pytest-llmbench[web]'") from None
    serve(find_project(Path.cwd()), options.host, options.port)
    return 0


def _store_folder() -> Path:
    return find_project(Path.cwd()).store


def _width() -> int:
    return shutil.get_terminal_size().columns


def _print(lines: Iterable[str]) -> None:
    print(printable("\n".join(lines)))
