import html
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from skill_project import EXAMPLE, SKILL, bench, git, use_agent

from pytest_llmbench.skills.bench import every_scenario
from pytest_llmbench.skills.scoring import tally

RELEASED = Path(__file__).parents[1] / "released"
REVIEW = ["--llm-scenario=review", "--llm-repeat=1"]


def markdown(repo):
    return (repo.folder / "out.md").read_text()


def commands(repo):
    return re.search(r"```sh\n(.*?)\n```", markdown(repo), re.DOTALL)[1].split("\n")


def trials(ran):
    return sorted((r["case"], r["harness"], r["model"], r["version"], r["repeat"]) for r in ran.report["results"])


def commit(repo):
    git(repo, "commit", "-qam", "Edit the skill")
    return git(repo, "rev-parse", "HEAD")[:10]


@pytest.mark.slow
def test_every_report_says_what_was_run(repo):
    use_agent(repo, "echo '- cart.py: TAX_RATE is never used'", version=["printf", r"Mine 4.2\nUpdate now"])
    main = git(repo, "rev-parse", "main")[:10]
    ran = bench(repo, *REVIEW, "--llm-control", "--llm-html=out.html")
    assert markdown(repo).startswith("# Bench report: tidy-python\n")
    [task] = {result["description"] for result in ran.report["results"]}
    assert task in (repo.folder / "evals/tidy-python/review/expectations.yaml").read_text()
    for report in (markdown(repo), ran.text, html.unescape((repo.folder / "out.html").read_text())):
        for fact in (
            f"main at {main}",
            f"the working tree at {main}, with uncommitted changes",
            "no skill installed",
            "mine, model m1, harness version Mine 4.2",
            f"Tier: planted-defect (report). Task: {task}",
        ):
            assert fact in report
        assert "Update now" not in report and "identical" not in report
    missed = ["shop/cart.py: mutable default", "shop/cart.py: sql injection"]
    listed = f"- Missed: {missed[0]}\n- Missed: {missed[1]}\n- Extra: cart.py: TAX_RATE is never used\n"
    assert f"review, mine new, run 1: 0/2 hits, 1 extra</summary>\n\n- 0/2 hits, 1 extra\n{listed}" in markdown(repo)
    assert ran.results["review"]["detail"].endswith(f"missed '{missed[0]}', '{missed[1]}'")
    shown = repo.llmbench("show").out
    assert "== review, mine new, run 1\n" in shown and "harness version: Mine 4.2" in shown
    assert f"missed:\n  | {missed[0]}\n  | {missed[1]}\nextras:\n  | cart.py: TAX_RATE is never used\n" in shown


@pytest.mark.parametrize(
    ("reply", "extra"),
    [
        ("- `cart.py`: **TAX_RATE** is\n  never used in the EU", "cart.py: TAX_RATE is never used in the EU"),
        ("- cart.py: İzmir and Straße are hard-coded", "cart.py: İzmir and Straße are hard-coded"),
        (
            "File: cart.py\nProblem: No PEP 8\nAfter:\n```\nMAX = 1\n```",
            "File: cart.py Problem: No PEP 8 After: MAX = 1",
        ),
    ],
)
def test_extras_keep_their_case(reply, extra):
    [scenario] = [each for each in every_scenario(EXAMPLE) if each.name == "review"]
    assert tally(scenario, reply, {}).extras == [extra]


@pytest.mark.slow
def test_the_commands_run_the_same_trials_when_the_pins_have_changed(repo, workers):
    def pin(**models):
        harness = {"command": ["echo", "{model}"], "skills_dir": ".agents/skills"}
        repo.write("evals/bench.yaml", json.dumps({"models": models, "harnesses": dict.fromkeys(models, harness)}))

    pin(a="m[1m] $x", b="m2", c="m3")
    chosen = ["--llm-scenario=smoke,tidy", "-k", "smoke and not old and not c-", "--llm-control", "--llm-timeout=90s"]
    first = trials(bench(repo, *chosen, "--llm-html", "private.html", *workers, harness="a,b,c"))
    printed = commands(repo)
    assert printed[1] == (
        "pytest --llm-skill=tidy-python --llm-harness=b --llm-models=m2 --llm-repeat=3 --llm-control "
        "--llm-scenario=smoke,tidy -k='smoke and not old and not c-' --llm-timeout=90s"
    )
    assert len(first) == 12 and "private" not in markdown(repo)
    repo.pytest("--llm-rescore=last", "--llm-markdown=out.md")
    assert commands(repo) == printed
    pin(a="other", b="other")
    again = [trials(repo.pytest(*shlex.split(command)[1:], "--llm-json=out.json")) for command in printed]
    assert [trial for each in again for trial in each] == first
    assert re.findall(r"== smoke, b new, (.*)", repo.llmbench("show").out) == ["run 1", "run 2", "run 3"]


def test_identical_versions_are_warned_of_first(repo):
    use_agent(repo, "echo done")
    git(repo, "checkout", SKILL)
    ran = bench(repo, "--llm-scenario=smoke", "--llm-repeat=1", "--llm-min-score=1")
    assert ran.code == 0 and ran.out.index("WARNING: the skill is identical") < ran.out.index("run 1")
    assert "any difference between them is noise" in markdown(repo) and "uncommitted" not in markdown(repo)
    ran = bench(repo, "--llm-scenario=smoke", "--llm-repeat=1", "--llm-min-score=1", "-k", "new")
    assert [result["version"] for result in ran.report["results"]] == ["new"]
    assert commands(repo)[0].endswith("--llm-min-score=1")


@pytest.mark.slow
def test_a_changed_companion_is_a_difference_and_a_merge_keeps_the_gate(repo):
    use_agent(repo, "ls .agents/skills/*/notes.txt || true")
    git(repo, "checkout", SKILL)
    notes = repo.write("skills/tidy-python/notes.txt", "More.")
    smoke = ["--llm-scenario=smoke,describe", "--llm-repeat=1"]
    assert {result["version"] for result in bench(repo, *smoke).report["results"]} == {"old", "new"}
    git(repo, "add", str(notes))
    commit(repo)
    assert bench(repo, *smoke, "--llm-baseline=last").code == 0
    assert bench(repo, *smoke, "--llm-min-score=1").code == 1


@pytest.mark.slow
def test_a_commit_costs_no_run_and_a_rescore_keeps_the_commits(repo):
    use_agent(repo, "date +%N", version=["echo", "1.0"])
    git(repo, "checkout", "-qb", "topic")
    first = bench(repo, "--llm-scenario=smoke,review", "--llm-repeat=1").report
    head = commit(repo)
    resumed = repo.pytest("--llm-resume=last", "--llm-scenario=smoke", "--llm-json=out.json").report
    assert resumed["run"]["complete"]
    assert sorted(r["reply"] for r in resumed["results"]) == sorted(r["reply"] for r in first["results"])
    assert head not in repo.pytest("--llm-rescore=last").out
    use_agent(repo, "date +%N", version=["echo", "2.0"])
    reused = bench(repo, "--llm-scenario=smoke", "--llm-repeat=2", "--llm-reuse").report["results"]
    assert [result["reused"] for result in reused] == [True, True, False, False]
    assert f"| the working tree at {head} |" in markdown(repo) and "harness version 1.0 and 2.0" in markdown(repo)


@pytest.mark.slow
def test_a_built_in_harness_is_asked_for_its_version_outside_the_fixture(repo, home):
    result = json.dumps({"type": "result", "result": "Done."})
    script = f"#!/bin/sh\n[ $1 = --version ] && touch made && echo '9.8.7 (Claude Code)' || echo '{result}'"
    repo.write(home / "bin/claude", script).chmod(0o755)
    repo.env["PATH"] = f"{home}/bin:{repo.env['PATH']}"
    tidy = bench(repo, "--llm-scenario=tidy", "--llm-repeat=1", "-k", "new", harness="claude").results["tidy"]
    assert (tidy["host"], tidy["extras"]) == ("9.8.7 (Claude Code)", [])


@pytest.mark.slow
def test_a_version_that_cannot_be_had_fails_no_run(repo):
    use_agent(repo, "echo done", version=["sh", "-c", "echo usage; exit 2"])
    assert bench(repo, *REVIEW).code == 0 and "harness version unknown" in markdown(repo)
    use_agent(repo, "echo done", version="1.0")
    assert "bench.yaml:1: expected a list of arguments, such as [my-agent, --version]" in bench(repo).text


@pytest.mark.slow
def test_a_task_stays_text(repo):
    use_agent(repo, "echo done")
    task = "<b>Look</b>\n\n# at @you \x1b[2J"
    repo.write("evals/tidy-python/smoke/expectations.yaml", json.dumps({"task": task, "tier": "smoke"}))
    ran = bench(repo, "--llm-scenario=smoke", "--llm-repeat=1")
    page = MarkdownIt().enable("table").render(markdown(repo))
    assert "Tier: smoke. Task: &lt;b&gt;Look&lt;/b&gt; # at" in page and "\x1b" not in page + ran.out


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["stored", "stored-2"])
def test_a_run_that_a_release_stored_opens_and_is_not_paid_for_again(repo, folder):
    (repo.folder / ".llmbench").mkdir()
    shutil.copyfile(RELEASED / folder / "runs.sqlite", repo.folder / ".llmbench/runs.sqlite")
    run = json.loads((RELEASED / folder / "skill.json").read_text())["run"]["id"]
    assert repo.llmbench("report", run, "--markdown", "out.md", "--html", "out.html").code == 0
    assert commands(repo) == ["pytest --llm-skill=tidy-python --llm-harness=mine --llm-models=m1 --llm-repeat=1"]
    for fact in ("| old | the main branch |", "harness version unknown", "- 0/2 hits\n- Missed: ## What changed\n"):
        assert fact in markdown(repo)
    assert "Bench report: tidy-python" in repo.llmbench("report", run).out
    assert "== review, mine old, run 1" in repo.llmbench("show", run).out
    use_agent(repo, "echo 'shop/cart.py: a mutable default argument is shared between calls.'")
    results = bench(repo, "--llm-repeat=1", "--llm-reuse").report["results"]
    assert [result["reused"] for result in results] == [True] * 8
