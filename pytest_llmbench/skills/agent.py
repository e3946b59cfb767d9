"""One run of an agent on a fresh copy of a fixture, confined."""

import contextlib
import difflib
import functools
import os
import re
import shutil
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from pytest_llmbench.display import clip
from pytest_llmbench.errors import UserError
from pytest_llmbench.inputs.files import MEGABYTE
from pytest_llmbench.records.completion import AgentWork, Completion
from pytest_llmbench.sandbox.confined import run_confined
from pytest_llmbench.sandbox.job import Finished, Job
from pytest_llmbench.skills.git import files_not_ignored, make_fixture
from pytest_llmbench.skills.harnesses import BUILT_IN, Harness, Reading, filled
from pytest_llmbench.skills.hiding import off_limits
from pytest_llmbench.skills.home import Home
from pytest_llmbench.skills.scenarios import Scenario
from pytest_llmbench.skills.tree import MAX_FILES, MAX_TREE_MB, File, Tree, overlaid, write_tree

TIME_LIMIT_S = 300
_HARNESS_FOLDERS = (".codex", *(harness.skills_dir.partition("/")[0] for harness in BUILT_IN.values()))
_INSTRUCTIONS = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md", ".claude/CLAUDE.md", ".claude/rules")
_MOST_LINES_DIFFED = 3000
_VERSION_LIMIT_S = 30
_SCRATCH = "llmbench-skill-run-"

Changes = Mapping[str, File | None]
_off_limits = functools.cache(off_limits)


def run_agent(
    scenario: Scenario, harness: Harness, model: str, skill: Tree, timeout: float | None, hidden: Sequence[str]
) -> Completion:
    """A run that fails still has its transcript, and says why in `work["error"]`. `host` is the harness's version."""
    skills = {**scenario.companions, scenario.skill: skill}
    installed = {
        f"{harness.skills_dir}/{name}/{path}": file for name, tree in skills.items() for path, file in tree.items()
    }
    unseen = [*_HARNESS_FOLDERS, *(f"{harness.skills_dir}/{name}" for name in skills)]
    prompt = harness.prompt(scenario.task, scenario.skill if skill else None)
    with _repository(scenario.base, scenario.fixture, unseen) as work:
        shutil.rmtree(work / harness.skills_dir / scenario.skill, ignore_errors=True)
        write_tree(installed, work)
        home = Home(work.parent, harness.logins)
        command = [filled(argument, model=model, prompt=prompt) for argument in harness.command]
        # Agents read the instructions of every folder above theirs.
        above = [str(path) for folder in work.parents for name in _INSTRUCTIONS if (path := folder / name).exists()]
        version = _version(harness, work.with_name("empty"), home, hidden)
        started = time.monotonic()
        finished = _run(
            command, work, home.env(work) | dict(harness.env), timeout or scenario.timeout, [*hidden, *above]
        )
        seconds = time.monotonic() - started
        home.keep_renewed_logins()
        redact = home.keys(scenario, [*harness.command, *harness.version]).redact
        stdout, stderr = redact(finished.stdout), redact(finished.stderr)
        reading = _read(harness, stdout, scenario.skill)
        error = _failure(finished, redact(reading.error or "") or stderr, reading.error is not None)
        changes: Changes = {}
        try:
            changes = _changes(work, scenario.fixture, unseen)
        except (UserError, OSError) as unreadable:
            error = error or redact(f"left files that cannot be read: {unreadable}")
    stored = {
        redact(name): [file.mode, redact(file.content.decode(errors="surrogateescape"))] if file else None
        for name, file in changes.items()
    }
    record = AgentWork(
        stdout=stdout,
        stderr=stderr,
        changes=stored,
        diff="",
        loaded=reading.loaded if skill else None,
        error=error and f"{harness.name} {error}",
    )
    record["diff"] = "".join(_diff(scenario.fixture, changes_of(record)))
    return Completion(
        redact(reading.reply),
        prompt_tokens=reading.prompt_tokens,
        completion_tokens=reading.completion_tokens,
        latency_s=round(seconds, 3),
        cost=reading.cost,
        work=record,
        host=clip(redact(version).strip().partition("\n")[0], 60) or None,
    )


def _version(harness: Harness, folder: Path, home: Home, hidden: Sequence[str]) -> str:
    """Asked outside the fixture, so that nothing that it does counts as the agent's work."""
    if not harness.version:
        return ""
    folder.mkdir()
    finished = _run(list(harness.version), folder, home.env(folder) | dict(harness.env), _VERSION_LIMIT_S, hidden)
    return "" if finished.exit_code or finished.stopped else finished.stdout


def changes_of(work: AgentWork) -> Changes:
    return {
        name: File(stored[1].encode(errors="surrogateescape"), stored[0]) if stored else None
        for name, stored in work["changes"].items()
    }


def verify(scenario: Scenario, changes: Changes) -> str | None:
    """Why the scenario's command fails on a fresh copy with the changes, so that a re-score can run it too."""
    # The agent does not get to rewrite the script that checks it.
    words = {os.path.normpath(word) for word in re.findall(r"[\w./-]+", " ".join(scenario.verify))}
    guarded = (words & scenario.fixture.keys()) - {defect.file for defect in scenario.defects}
    tree = overlaid(scenario.fixture, {name: file for name, file in changes.items() if name not in guarded})
    hidden = _off_limits(scenario.root, scenario.skill) if scenario.root else []
    with _repository(scenario.base, tree, ()) as work:
        home = Home(work.parent, ())
        finished = _run(list(scenario.verify), work, home.env(work), scenario.timeout, hidden)
        redact = home.keys(scenario, scenario.verify).redact
        if finished.broken or finished.exit_code == 127:
            raise UserError(f"verify could not run: {clip(redact(finished.broken or finished.stderr), 300)}")
        return _failure(finished, redact(finished.stdout + finished.stderr), has_failed=False)


@contextlib.contextmanager
def _repository(base: Tree, fixture: Tree, unseen: Sequence[str]) -> Iterator[Path]:
    """The agent may write in the folder around it, but not in the one around that."""
    with TemporaryDirectory(prefix=_SCRATCH, ignore_cleanup_errors=True) as private:
        work = Path(private).resolve() / "scratch" / "repo"
        work.mkdir(parents=True)
        make_fixture(work, base, fixture, unseen)
        yield work


def _run(command: list[str], work: Path, env: dict[str, str], timeout: float | None, hidden: Sequence[str]) -> Finished:
    if not (program := shutil.which(work / command[0] if "/" in command[0] else command[0])):
        return Finished(broken=f"{command[0]} is not installed, or not on PATH")
    command = [os.path.abspath(program), *command[1:]]
    job = Job(command, str(work.parent), str(work), env, [], [], os.devnull, timeout or TIME_LIMIT_S, True, hidden)
    # Other runs, with other versions installed, go on beside this one.
    return run_confined(replace(job, hidden_prefix=str(work.parents[2] / _SCRATCH)))


def _read(harness: Harness, stdout: str, skill: str) -> Reading:
    try:
        return harness.read(stdout, skill)
    except (LookupError, TypeError, AttributeError, RecursionError) as error:
        return Reading(error=f"its output is not in the format that was expected ({error!r})")


def _failure(finished: Finished, said: str, has_failed: bool) -> str | None:
    if finished.broken:
        return f"could not be started: {finished.broken}"
    if finished.stopped:
        return f"{finished.stopped}, and was killed"
    if finished.exit_code or has_failed:
        return f"failed with exit code {finished.exit_code}: {clip(said[-2000:], 300)}"
    return None


def _changes(work: Path, fixture: Tree, unseen: Sequence[str]) -> Changes:
    """The files as they are now, whether or not the agent has committed them."""
    skipped = tuple(f"{folder}/" for folder in unseen)
    present = files_not_ignored(work, work.parent.parent / "git") if work.resolve() == work and work.is_dir() else []
    changes, size = {}, 0
    for name in sorted({*fixture, *(name for name in present if not name.startswith(skipped))}):
        path = work / name
        # A folder that has become a link could lead to the user's own files.
        file = File.read(path) if os.path.lexists(path) and path.parent.resolve() == path.parent else None
        if file != fixture.get(name) and not name.startswith(skipped[len(_HARNESS_FOLDERS) :]):
            changes[name], size = file, size + len(file.content if file else b"")
        if size > MAX_TREE_MB * MEGABYTE or len(changes) > MAX_FILES:
            raise UserError(f"they are over the limit of {MAX_TREE_MB} MB or {MAX_FILES:,} files")
    return changes


def _diff(fixture: Tree, changes: Changes) -> Iterator[str]:
    for name, file in changes.items():
        pair = [fixture.get(name), file]
        before, after = ([f"{line}\n" for line in each.text.splitlines()] if each else [] for each in pair)
        old, new = (f"{side}/{name}" if each else "/dev/null" for side, each in zip("ab", pair, strict=True))
        is_text = not any(each and b"\0" in each.content for each in pair)
        if is_text and before != after and min(len(before), len(after)) <= _MOST_LINES_DIFFED:
            yield from difflib.unified_diff(before, after, old, new)
        else:
            yield f"--- {old}\n+++ {new}\n(binary, very long, or changed only in mode or line ends)\n"
