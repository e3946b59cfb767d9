import asyncio
import csv
import json
import threading

import pytest
import skill_project
from endpoint import says
from playwright.sync_api import expect
from project import wait_until

pytestmark = pytest.mark.slow

MARKUP = "</script><img src=x onerror=\"document.title='owned'\"><!--"


def test_from_a_new_case_to_its_exported_failure(dashboard, page, project, endpoint):
    progress_was_seen = threading.Event()

    async def behaviour(request):
        while not progress_was_seen.is_set():
            await asyncio.sleep(0.01)
        return json.dumps({"label": "billing" if request.model == "a" else MARKUP})

    endpoint.behaviour = behaviour
    page.goto(dashboard.url)
    expect(page.get_by_text("No runs yet")).to_be_visible()
    page.get_by_role("link", name="Cases").click()
    page.get_by_role("link", name="New case").click()
    page.locator("[name=id]").fill("double-charge")
    page.locator("[name=type]").select_option("classification")
    page.locator("[name=expected]").fill("label: billing\nlables: [billing, outage]")
    page.locator("#upload").set_input_files(
        {"name": "ticket.txt", "mimeType": "text/plain", "buffer": b"I paid twice."}
    )
    page.get_by_role("button", name="Add to the input").click()
    page.get_by_role("button", name="Save the case").click()
    expect(page.get_by_role("alert")).to_contain_text("Expected: line 2: unknown key 'lables'; did you mean 'labels'")
    expect(page.locator("[name=input]")).to_have_value("I paid twice.")
    page.locator("[name=expected]").fill("label: billing  # money\nlabels: [billing, outage]")
    page.get_by_role("button", name="Save the case").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert "# money" in (project.folder / "cases.llm.yaml").read_text()

    page.get_by_role("link", name="New run").click()
    page.locator("[name=name]").fill("First look")
    for model in "ab":
        page.get_by_role("checkbox", name=model, exact=True).check()
    page.get_by_role("button", name="Create the run").click()
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    progress_was_seen.set()
    expect(page.get_by_text("Best score: a")).to_be_visible()

    page.get_by_role("button", name="double-charge on b: failed").press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text('wanted "billing"')
    expect(page.get_by_role("dialog")).to_contain_text("</script><img src=x")
    page.keyboard.press("Escape")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    rows = list(csv.DictReader(download.value.path().open()))
    assert [(row["model"], row["score"]) for row in rows] == [("a", "1.0"), ("b", "0.0")]
    assert page.title().startswith("First look") and "First look" in project.llmbench("runs").out

    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_text("Error rate")).to_be_visible()
    page.get_by_role("link", name="Settings").click()
    page.locator("[data-model=a]").fill("0, 0.7")
    page.get_by_role("button", name="Save the settings").click()
    expect(page.get_by_role("status")).to_have_text("Saved.")
    assert dashboard.get("/models")[0]["temperatures"] == [0, 0.7]


def test_the_one_file_report_works_offline(page, project, endpoint):
    project.cases(130, {"contains_all": ["ok"]})
    project.write(
        "typed.llm.yaml", "cases: [{id: typed, type: summarization, input: All ok., expected: {points: [ok]}}]"
    )
    project.run("--llm-temperatures=0,1", models="a,b")

    def behaviour(request):
        if request.model == "judge":
            return '{"score": 0.1, "reasons": "Too short."}' if "REPLY" in request.prompt else f"Choose a. {MARKUP}"
        if "Summarise" in request.prompt:
            return '{"summary": "ok", "key_points": []}'
        return f"<think>Hmm.</think>{MARKUP}" if (request.model, request.prompt) == ("b", "q120") else "ok"

    endpoint.behaviour = behaviour
    options = ["--llm-temperatures=0,1", "--llm-baseline=last", "--llm-judge=judge", "--llm-executive-summary"]
    project.run(*options, "--llm-html=first.html", models="a,b")
    project.llmbench("report", "--html", "again.html")
    assert (project.folder / "first.html").read_text() == (project.folder / "again.html").read_text()
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.context.set_offline(True)
    page.goto((project.folder / "first.html").as_uri())
    for text in (
        "Gate passed: a",
        "Model-written",
        "Choose a. </script>",
        "Pass rate by library",
        "Ranking at the best",
        "Best temperature of a: ",
        "Final score of the typed and judged cases",
        "100 of 131 cases",
    ):
        expect(page.get_by_text(text).first).to_be_visible()
    rows = page.locator("#grid tbody th")
    for name, cases in [
        ("Failures", ["typed", "q120"]),
        ("Disagreements", ["q120"]),
        ("Got worse", ["q120"]),
        ("Got better", ["typed"]),
        ("Needs review", ["typed"]),
    ]:
        page.get_by_role("checkbox", name=name).check()
        expect(rows).to_have_count(len(cases))
        expect(rows).to_contain_text(cases)
        page.get_by_role("checkbox", name=name).uncheck()
    page.get_by_label("Search the cases").fill("Q120")
    page.get_by_role("button", name="q120 on b").click()
    for text in ("Hmm.", MARKUP, "temperature 1"):
        expect(page.get_by_role("dialog")).to_contain_text(text)
    page.get_by_role("button", name="Close").click()
    page.get_by_label("Search the cases").fill("summarization")
    page.get_by_role("button", name="typed on a").click()
    for text in ("Too short.", "points covered", "raised to the floor", "The rubric"):
        expect(page.get_by_role("dialog")).to_contain_text(text)
    assert page.title() != "owned" and len(requested) == 1


def test_a_skill_run_shows_hits_diffs_and_transcripts(page, project, tmp_path_factory):
    skill_project.set_up(project, tmp_path_factory.mktemp("home"))
    skill_project.use_agent(project, "sed -i /DEBUG/d shop/cart.py; echo Tidied.")
    skill_project.bench(project, "--llm-scenario=tidy", "--llm-repeat=1", "--llm-html=out.html")
    page.goto((project.folder / "out.html").as_uri())
    page.get_by_role("button", name="tidy on mine new: passed, 1/1 hits").click()
    expect(page.locator(".removed").last).to_contain_text('print("DEBUG", prices)')
    expect(page.get_by_role("dialog")).to_contain_text("Transcript")


def test_a_run_that_reached_its_budget_resumes_with_a_higher_one(dashboard, page, project, endpoint):
    endpoint.behaviour = lambda request: says("ok", completion=100)
    price = "{input: 0, output: 1000}"
    project.write(
        "llmbench.yaml", f"endpoint: {endpoint.url}\nmax_tokens_default: 100\nmodels: [{{name: a, price: {price}}}]"
    )
    project.cases(4)
    run = project.run("--llm-budget=0.25", models="a").report["run"]["id"]
    page.goto(f"{dashboard.url.rstrip('/')}/runs/{run}")
    page.get_by_label("Budget, USD").fill("0.35")
    page.get_by_role("button", name="Resume").click()
    wait_until(lambda: dashboard.get(f"/test-runs/{run}")["spent"] > 0.25)
    assert len(endpoint.requests) == 3
