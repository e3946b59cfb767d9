import csv
import re

import pytest
from endpoint import DONE, Stream, delta, fails, says
from in_process import with_and_without_workers
from markdown_it import MarkdownIt

HOSTILE = "=1+1 | <script>alert(1)</script> </details> `x` [a](http://b) @you \x1b[2J \x00 \ud800 \u2028 end"
LONG_NAMES = [f"some-organisation/a-rather-long-model-name-{size}b-instruct:q4_K_M" for size in (1, 3, 8, 32, 70)]


def test_tables_fit_80_columns_with_five_long_names(project, endpoint):
    endpoint.behaviour = lambda request: says("ok", prompt=12000, completion=345)
    project.cases(["short", "a-case-whose-id-is-much-longer-than-anybody-would-like-it-to-be"])
    tables = project.run(models=",".join(LONG_NAMES)).out.partition("= llmbench =")[2].partition("\n")[2]
    assert max(map(len, tables.split("\n"))) <= 80
    assert tables.count("1.00 (12345tok)") == 10 and all(name in tables for name in LONG_NAMES)


def test_figures_per_model(project, endpoint):
    counts = {"q0": (10, 100), "q1": (30, 1)}
    endpoint.behaviour = lambda request: says(
        "ok", prompt=counts[request.prompt][0], completion=counts[request.prompt][1]
    )
    project.write("llmbench.yaml", "models: [{name: m, price: {input: 1000, output: 2000}}]")
    project.cases(2)
    ran = project.run()
    [model], seconds = ran.report["models"], sum(result["latency_s"] for result in ran.results.values())
    assert model["tokens_per_s"] == pytest.approx(101 / seconds) and model["total_tokens"] == 141
    assert [result["cost"] for result in ran.results.values()] == pytest.approx([0.21, 0.032])
    assert model["cost_per_pass"] == pytest.approx(0.121) and ran.report["run"]["spent"] == pytest.approx(0.242)
    assert all(0 < result["ttft_s"] <= result["latency_s"] for result in ran.results.values())
    assert re.search(r"\nm +1\.00 +2 +0 +0 +0 +[\d.]+s +141 +[\d.]+\n", ran.out)


def test_what_is_unknown_is_null(project, endpoint):
    endpoint.behaviour = lambda request: Stream([delta("stop", content="ok"), DONE])
    project.env["LLMBENCH_API_KEY"] = "sk-a-paid-service-1"
    project.cases(1)
    ran = project.run()
    assert [ran.results["q0"][name] for name in ("prompt_tokens", "completion_tokens", "cost")] == [None] * 3
    assert [ran.report["models"][0][name] for name in ("total_tokens", "tokens_per_s", "cost")] == [None] * 3


def test_a_reply_stays_text_everywhere(project, endpoint, workers):
    endpoint.behaviour = lambda request: HOSTILE if request.prompt == "q0" else fails(400, HOSTILE)
    project.cases(2)
    ran = project.run("-v", "--llm-markdown=out/report.md", "--llm-csv=out.csv", *workers)
    assert ran.results["q0"]["reply"] == HOSTILE and ran.junit["q0[m]"][0] == "failure"
    for text in (ran.out, project.llmbench("show").out):
        assert "alert(1)" in text and not set(text) & set("\x1b\x00\u2028")
    with (project.folder / "out.csv").open(newline="") as file:
        assert next(csv.DictReader(file))["reply"].startswith("'=1+1")
    page = MarkdownIt("commonmark").enable("table").render((project.folder / "out/report.md").read_text())
    assert "alert(1)" in page and not re.search("<script|<a |<code|@you", page)
    assert page.count("<details>") == page.count("</details>")
    assert re.search(r"<td>q0</td>\s*<td>m</td>\s*<td>failed</td>\s*<td>[^<]*end</td>", page)


def test_many_cases_that_all_pass_take_one_line(project):
    project.cases(501)
    ran = project.run("--llm-concurrency=16")
    assert "All 501 cases passed." in ran.out and "Score per test" not in ran.out and "Per model" in ran.out


@pytest.mark.parametrize(("wrong", "said"), [(3, "the 3"), (502, "the first 500 of the 502")])
def test_a_long_table_says_how_many_failures_it_leaves_out(project, endpoint, wrong, said):
    project.cases(510)
    endpoint.behaviour = lambda request: "no" if int(request.prompt[1:]) < wrong else "ok"
    assert f"Of 510 cases, shows {said} that did not pass." in project.run("--llm-concurrency=16").text


def test_a_list_of_no_runs_keeps_its_heading(project):
    project.cases(1)
    project.llmbench("runs", "--delete", project.run().report["run"]["id"])
    assert "run state trials models name" in project.llmbench("runs").text


def test_markdown_has_the_verdict_first_and_fits_a_github_comment(project, endpoint):
    endpoint.behaviour = lambda request: "é" * 200
    project.cases([f"{'a-long-name-' * 8}{n}" for n in range(250)])
    project.run("--llm-min-score=0.5", "--llm-markdown=report.md", models="a,b")
    text = (project.folder / "report.md").read_text()
    assert text.startswith("## llmbench: gate failed\n\n- Gate FAILED: a has a mean of 0.000")
    assert 60_000 < len(text.encode()) < 65_536 and "more lines are left out" in text
    assert text.count("<details>") == text.count("</details>") == 4


@pytest.mark.parametrize(("least", "passes"), [("0.75", True), ("0.76", False)])
@with_and_without_workers
def test_the_gate_is_a_junit_case_that_agrees_with_the_exit_code(project, endpoint, workers, least, passes):
    endpoint.behaviour = lambda request: "no" if (request.prompt, request.model) == ("q0", "b") else "ok"
    project.cases(4)
    ran = project.run(f"--llm-min-score={least}", *workers, models="a,b")
    assert (ran.code, ran.junit["gate"][0]) == ((0, "passed") if passes else (1, "failure"))
    assert ran.junit["q0[b]"] == ("skipped", {"score": "0.0", "status": "failed", "model": "b", "case": "q0"})


@pytest.mark.parametrize("obstacle", ["error", "must_pass", "ordinary", "all skipped"])
def test_no_average_hides(project, endpoint, obstacle):
    endpoint.behaviour = lambda request: fails(400) if request.prompt == "error" else "ok"
    project.cases(["error"] if obstacle == "error" else ["fine"])
    if obstacle == "must_pass":
        project.write("vital.llm.yaml", "cases: [{id: vital, prompt: x, must_pass: true, check: [equals: other]}]")
    if obstacle == "ordinary":
        project.write("test_plain.py", "def test_plain(): assert False")
    if obstacle == "all skipped":
        project.write("conftest.py", "import pytest\ndef pytest_runtest_setup(): pytest.skip()")
    ran = project.run("--llm-min-score=0")
    assert ran.code == 1 and ran.report["gate"]["passed"] == (obstacle == "ordinary")
    assert obstacle != "must_pass" or ran.junit["vital[m]"][0] == "failure"
