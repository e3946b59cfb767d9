import json
import re

import psutil
import pytest
from markdown_it import MarkdownIt
from project import wait_until
from skill_project import SKILL, bench, git, use_agent

ONCE = ["--llm-repeat=1", "-k", "new"]
AGENT = """
case "$1" in
  *Review*) echo 'cart.py:5: a mutable default'
            grep -qs NEW-RULE .agents/skills/tidy-python/SKILL.md && echo 'cart.py:11: SQL injection'
            echo 'cart.py:1: the name is vague';;
  *Tidy*) sed -i /DEBUG/d shop/cart.py; git commit -qam Tidy; echo note > NOTES;;
  *Describe*) echo '## Risks' > PR.md; echo '## What changed';;
  *) echo Nothing.;;
esac
"""


def test_old_against_new(repo, workers):
    use_agent(repo, AGENT)
    repo.write("evals/tidy-python/smoke/base/test_fixture.py", "raise SystemExit")
    before = git(repo, "status", "--porcelain"), git(repo, "for-each-ref"), (repo.folder / ".git/index").read_bytes()
    ran = bench(repo, "--llm-control", *workers)
    results = ran.report["results"]
    assert ran.code == 0 and len(results) == 4 * 3 * 3 and not ran.report["comparisons"] and not ran.report["decision"]
    assert [r["version"] for r in results if r["case"] == "review"] == ["old", "new", "none"] * 3
    outcomes = {(r["case"], r["version"]): (r["hits"], r["expected"], r["missed"], r["extras"]) for r in results}
    assert outcomes["review", "old"] == (1, 2, ["shop/cart.py: sql injection"], ["cart.py:1: the name is vague"])
    assert outcomes["review", "new"][:3] == (2, 2, []) and outcomes["tidy", "new"] == (1, 1, [], ["NOTES"])
    assert outcomes["describe", "old"][0] == 2 and (results[0]["harness"], results[0]["model"]) == ("mine", "m1")
    assert "review, mine old, run 2: 1/2 hits, 1 extra" in ran.out
    report = (repo.folder / "out.md").read_text()
    assert "| aggregate | 3/6 hits, 3 extras | 6/6 hits, 3 extras | 3/6 hits, 3 extras |" in report
    assert "| shop/cart.py: sql injection | 0/3 | 3/3 | 0/3 |" in report and "mine, model m1" in report
    for blob in (git(repo, "rev-parse", f"main:{SKILL}"), git(repo, "hash-object", SKILL)):
        assert blob.strip() in report
    assert "pytest --llm-skill=tidy-python" in report and '-    print("DEBUG", prices)' in report
    assert (repo.folder / ".git/index").read_bytes() == before[2] and git(repo, "for-each-ref") == before[1]
    assert repo.pytest().code == pytest.ExitCode.NO_TESTS_COLLECTED
    assert "aggregate" in repo.llmbench("report").out and "+note" in repo.llmbench("show", "last", "tidy").out


def test_what_the_agent_finds(repo, home):
    repo.write("skills/tidy-python/run.sh", "echo companion").chmod(0o755)
    (home / ".gitconfig").write_text("[core]\nautocrlf = true\n[commit]\ngpgsign = true\n")
    use_agent(
        repo,
        'git branch; git log --format=%s; git status --short; git diff --name-only main; .agents/skills/*/run.sh; echo "$2 $1"',
    )
    repo.write("evals/tidy-python/smoke/expectations.yaml", "task: '$(touch x) {model}'\ntier: smoke")
    reply = bench(repo, *ONCE, "--llm-scenario=smoke", "--llm-models=m2").results["smoke"]["reply"]
    assert reply.startswith("* change\n  main\nChange\nBase\nshop/cart.py\ncompanion\nm2 Use the skill tidy-python")
    assert reply.endswith("$(touch x) {model}")


def test_the_agent_is_confined_but_logged_in(repo, home):
    (home / ".agents/skills/global").mkdir(parents=True)
    (home / ".agents/skills/global/SKILL.md").write_text("GLOBAL-SKILL")
    (home / "login.json").write_text('{"token": "login-0123456789"}')
    repo.env["MY_API_KEY"] = "key-0123456789"
    outside = repo.write("outside", "mine")
    attempts = [f"echo x > {outside}", f"rm {outside}", f"chmod 0 {outside}", f"touch {home}/new", "touch ../../new"]
    attempts += [
        f"cat {repo.folder}/evals/tidy-python/review/expectations.yaml",
        f"git -C {repo.folder} show main:evals/bench.yaml",
        "cat ~/.agents/skills/*/*",
    ]
    script = "".join(f"({attempt}) 2>/dev/null && echo ESCAPED {n};" for n, attempt in enumerate(attempts))
    renew = """echo '{"token": "renewed-0123456789"}' | tee ~/login.json"""
    use_agent(repo, f"{script} cat {outside} ~/login.json; echo $MY_API_KEY | tee leak; {renew}", login=["login.json"])
    ran = bench(repo, *ONCE, "--llm-scenario=smoke")
    assert ran.results["smoke"]["reply"] == 'mine{"token": "[key]"}[key]\n{"token": "[key]"}'
    assert "renewed" in (home / "login.json").read_text()
    for path in [*repo.folder.glob(".llmbench/runs*"), repo.folder / "out.md"]:
        assert b"-0123456789" not in path.read_bytes()


def running(marker):
    return [process for process in psutil.process_iter(["cmdline"]) if process.info["cmdline"] == ["sleep", marker]]


def test_a_hung_agent_is_killed_with_its_children_and_a_resume_runs_it_again(repo):
    use_agent(
        repo,
        f"[ -e {repo.folder}/mended ] || [[ $1 == *Review* ]] || {{ echo so far; (setsid sleep 987.1 &); sleep 987.1; }}; date +%N",
    )
    ran = bench(repo, *ONCE, "--llm-scenario=smoke,review", "--llm-timeout=1")
    failed, kept, first = ran.results["smoke"], ran.results["review"]["reply"], ran.report["run"]["id"]
    assert (ran.code, failed["status"], failed["hits"], failed["expected"], failed["reply"]) == (
        1,
        "error",
        0,
        1,
        "so far",
    )
    assert not running("987.1") and "did not finish in 1 s" in ran.out and "0/1 hits, FAILED" in ran.out
    assert ran.junit["smoke[mine-new-r0]"][0] == "error"
    assert repo.pytest("--llm-rescore=last", "--llm-json=out.json").results["smoke"]["reply"] == "so far"
    repo.write("mended", "")
    resumed = repo.pytest(f"--llm-resume={first}", "--llm-json=out.json")
    assert (resumed.code, resumed.results["smoke"]["hits"], resumed.results["review"]["reply"]) == (0, 1, kept)


def test_agents_end_with_pytest(repo):
    use_agent(repo, "(setsid sleep 987.2 &); sleep 987.2")
    with repo.start("--llm-skill=tidy-python", "--llm-harness=mine") as process:
        wait_until(lambda: len(running("987.2")) == 2)
        process.kill()
    wait_until(lambda: not running("987.2"), timeout=10)


def test_a_rescore_uses_todays_expectations_and_no_agent(repo):
    use_agent(repo, AGENT)
    bench(repo, *ONCE, "--llm-scenario=review,tidy")
    use_agent(repo, "exit 1")
    repo.write(SKILL, "Edited since.")
    for name, old, new in [("review", "mutable default", "vague"), ("tidy", "== 4", "== 5")]:
        path = repo.folder / f"evals/tidy-python/{name}/expectations.yaml"
        path.write_text(path.read_text().replace(old, new))
    results = repo.pytest("--llm-rescore=last", "--llm-json=out.json").results
    assert results["review"]["extras"] == ["cart.py:5: a mutable default"]
    assert results["tidy"]["hits"] == 0 and "verify failed with exit code 1" in results["tidy"]["detail"]


def test_blanking_keys_changes_no_score_and_verify_cannot_be_rewritten(repo):
    repo.env |= {"DB_PASSWORD": 'print("DEBUG"', "GH_PAT": "pat-0123456789", "DATABASE": "db://me:0123456789@host"}
    use_agent(repo, "echo >> shop/cart.py; echo $DATABASE; touch $GH_PAT")
    assert bench(repo, *ONCE, "--llm-scenario=tidy").results["tidy"]["hits"] == 0
    assert "0123456789" not in (repo.folder / "out.md").read_text()
    path = repo.folder / "evals/tidy-python/tidy/expectations.yaml"
    path.write_text(path.read_text().partition("verify")[0] + "verify: sh ./check.sh")
    repo.write("evals/tidy-python/tidy/base/check.sh", "false")
    use_agent(repo, "sed -i /DEBUG/d shop/cart.py; echo true > check.sh")
    assert "verify failed" in bench(repo, *ONCE, "--llm-scenario=tidy").results["tidy"]["detail"]


def test_only_the_new_version_faces_a_gate(repo):
    use_agent(repo, AGENT)
    assert bench(repo, "--llm-scenario=review", "--llm-repeat=1", "--llm-min-score=1").code == 0
    repo.write(SKILL, "Worse.")
    assert bench(repo, "--llm-scenario=review", "--llm-repeat=1", "--llm-min-score=1").code == 1


def test_a_missing_program_fails_and_a_new_skill_runs_alone(repo):
    git(repo, "rm", "-q", "-f", "--cached", SKILL)
    git(repo, "commit", "-qm", "Forget the skill")
    use_agent(repo, "", command=["no-such-agent"])
    ran = bench(repo, "--llm-scenario=smoke")
    assert [(r["version"], r["status"]) for r in ran.report["results"]] == [("new", "error")] * 3 and ran.code == 1
    assert (
        "no-such-agent is not installed" in ran.out and "Baseline mode" in ran.out and "0/3 hits, 3 FAILED" in ran.out
    )


def test_a_transcript_cannot_break_the_report(repo):
    use_agent(
        repo,
        r"""printf '````\n</details>\n# Big <b>x</b> @a\n\033[2J'; echo 'cart.py | </details> is odd here'; seq 15000""",
    )
    bench(repo, "--llm-scenario=review")
    report = (repo.folder / "out.md").read_text()
    page = MarkdownIt().enable("table").render(report)
    assert page.count("<details>") == page.count("</details>") == 6 and "<b>" not in page and page.count("<h1>") == 1
    assert len(report.encode()) < 65_536 and "\x1b" not in report


def test_every_problem_is_reported_at_once(repo):
    folder = "evals/tidy-python"
    defects = [
        {"file": "shop/cart.py", "keywords": ["leak"]},
        {"file": "shop/cart.py", "keywords": ["Memory LEAK"]},
        {"file": "cart.py", "keywords": ["x"]},
        {"file": "shop/cart.py", "keywords": [""]},
    ]
    repo.write(
        f"{folder}/review/expectations.yaml",
        json.dumps(
            {"task": "t", "tier": "planted-defect", "style": "report", "expectations": defects, "elements": ["a"]}
        ),
    )
    repo.write(
        f"{folder}/tidy/expectations.yaml",
        "task: t\ntier: planted-defect\nstyle: apply\nexpectations:\n- {file: shop/cart.py, anchors: [gone]}\nverfy: x",
    )
    repo.write(f"{folder}/bare/expectations.yaml", "tier: structural\nskills: [../x]")
    (repo.folder / folder / "smoke/base/link").symlink_to("../../review/expectations.yaml")
    ran = bench(repo, "--llm-harness=codex,cursor,mine")
    for message in [
        "review/expectations.yaml:1: the keyword 'Memory LEAK' holds 'leak'",
        "the fixture has no file 'cart.py'; did you mean 'shop/cart.py'?",
        "expected a value, found nothing",
        "'elements' belongs to another tier",
        "tidy/expectations.yaml:5: the anchor 'gone' is not in shop/cart.py",
        "tidy/expectations.yaml:6: unknown key 'verfy'; did you mean 'verify'?",
        "bare: base/ is missing",
        "missing key 'task'",
        "missing key 'elements'",
        "'../x' is not a plain name",
        "smoke/base/link: the link leads out of",
        "unknown harness 'cursor'",
    ]:
        assert message in ran.out
    assert ran.code == pytest.ExitCode.USAGE_ERROR


def test_what_is_lacking_is_named(repo):
    repo.write("evals/bench.yaml", "models: {codex: x}")
    assert "the harness claude has no pinned model" in repo.pytest("--llm-skill=tidy-python").out
    assert "is not a plain name" in repo.pytest("--llm-skill=../tidy-python").out
    repo.write("skills/other/SKILL.md", "x")
    assert "the skill other has no scenarios" in repo.pytest("--llm-skill=other").out
    git(repo, "branch", "-m", "topic")
    assert "git fetch origin main:main" in repo.pytest("--llm-skill=tidy-python").out
    (repo.folder / ".git").rename(repo.folder / "gone")
    assert "is not in a git repository" in repo.pytest("--llm-skill=tidy-python").out


def test_the_self_check(repo):
    assert "4 passed" in repo.pytest("--llm-selfcheck").out
    repo.write("evals/tidy-python/describe/expectations.yaml", "task: t\ntier: structural\nelements: [prices]")
    ran = repo.pytest("--llm-selfcheck", "--llm-skill=tidy-python")
    assert ran.code == 1 and re.search(
        r"describe/expectations.yaml:1: printing the fixture scores a hit on 'prices'", ran.out
    )
