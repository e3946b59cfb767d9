"""Runs in the dashboard: following, cancelling, resuming, repeating, reviewing and comparing them."""

import asyncio
import csv
import re
import signal
import threading
from dataclasses import replace

import help_desk
import pytest
from endpoint import after, fails
from playwright.sync_api import expect
from project import Project, wait_until

from pytest_llmbench.engine.store.store import Store

pytestmark = pytest.mark.slow


def held(gate, prompts, answer=lambda request: "ok"):
    async def behaviour(request):
        while request.prompt in prompts and not gate.is_set():
            await asyncio.sleep(0.01)
        return answer(request)

    return behaviour


def status(dashboard, run):
    return dashboard.get(f"/test-runs/{run}")


def test_a_resume_is_followed_cancelled_and_the_same_everywhere(dashboard, page, project, endpoint):
    project.cases(8)
    project.write("pytest.ini", "[pytest]\naddopts = -x")
    endpoint.behaviour = lambda request: fails(400, "out of order")
    run = project.run("--maxfail=0", models="a").report["run"]["id"]
    page.goto(f"{dashboard.url}/runs/{run}")
    expect(page.get_by_text(re.compile("a: 8 trials ended in an error: .*out of order"))).to_be_visible()

    first, second = threading.Event(), threading.Event()
    later = held(second, ["q4"], lambda request: "no" if request.prompt == "q0" else "ok")

    async def behaviour(request):
        await held(first, [request.prompt])(request)
        return await later(request)

    endpoint.behaviour = behaviour
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_text("0 of 8 trials scored")).to_be_visible()
    first.set()
    expect(page.get_by_text("4 of 8 trials scored")).to_be_visible()
    expect(page.get_by_role("button", name="q1 on a: passed")).to_be_visible()
    expect(page.get_by_role("figure", name="Mean score")).to_contain_text("0.75")
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("INCOMPLETE: 4 trials ended in an error")).to_be_visible()
    [figures] = status(dashboard, run)["figures"]
    assert (figures["mean"], figures["errors"]) == (0.75, 4)
    page.get_by_role("link", name="Overview").click()
    for text in ("Error rate: 50.0%", "75% of 4", "0.75 ["):
        expect(page.get_by_text(text).first).to_be_visible()

    page.get_by_role("link", name="Runs", exact=True).click()
    second.set()
    dashboard.call("POST", f"/test-runs/{run}/start")
    expect(page.locator("[data-state=complete]")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Export Markdown").click()
    assert "0.88" in download.value.path().read_text()


def test_closing_the_terminal_cancels_and_any_run_can_be_cancelled(serve, page, project, endpoint):
    project.cases(2)
    endpoint.behaviour = after(100)
    dashboard = serve()
    run = dashboard.call("POST", "/test-runs", {"models": ["a"]})[1]["id"]
    dashboard.call("POST", f"/test-runs/{run}/start")
    assert dashboard.call("POST", f"/test-runs/{run}/cancel")[1]["status"] in ("created", "incomplete")
    dashboard.call("POST", f"/test-runs/{run}/start")
    page.goto(f"{dashboard.url}/runs/{run}")
    wait_until(lambda: endpoint.in_flight)
    assert dashboard.call("DELETE", f"/test-runs/{run}")[0] == 409
    dashboard.process.send_signal(signal.SIGHUP)
    expect(page.get_by_text("The dashboard has stopped")).to_be_visible()
    expect(page.locator("[data-state]")).to_have_text("not known")
    assert dashboard.process.wait(30) == 0
    wait_until(lambda: not endpoint.in_flight)

    dashboard, terminal = serve(), Project(project.folder)
    process = terminal.start(f"--llm-resume={run}")
    wait_until(lambda: endpoint.in_flight)
    assert dashboard.call("POST", f"/test-runs/{run}/cancel")[1]["status"] == "incomplete"
    assert terminal.finish(process).code == pytest.ExitCode.INTERRUPTED

    project.cases(["renamed"])
    page.goto(f"{dashboard.url}/runs/{run}")
    page.get_by_role("button", name="Resume").click()
    expect(page.locator(".verdict", has_text="pytest could not resume this run")).to_contain_text("q0")


def test_a_run_is_corrected_repeated_compared_and_deleted(dashboard, page, project, endpoint):
    names = [f"a-case-with-a-long-name-{n}" for n in range(260)]
    project.cases([*names, "left-out"])
    draft = dashboard.call("POST", "/test-runs", {"name": "Nightly", "models": ["b"], "cases": names})[1]
    page.goto(f"{dashboard.url}/runs/{draft['id']}")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()").endswith(",".join(names))

    page.get_by_role("link", name="Change").click()
    page.get_by_role("checkbox", name="b", exact=True).uncheck()
    page.get_by_role("checkbox", name="a", exact=True).check()
    page.get_by_role("button", name="Create the run").click()
    expect(page.get_by_text("Ready to start")).to_be_visible()
    [first] = dashboard.get("/test-runs")
    store = Store(project.folder / ".llmbench")
    store.save_run(replace(store.find(first["id"]), started_at="2020-01-01T00:00:00+00:00"))
    store.close()
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text("a scores 1.00")).to_be_visible()
    assert len(endpoint.requests) == 260 and status(dashboard, first["id"])["started_at"] > "2021"

    page.get_by_role("link", name="Repeat").click()
    page.get_by_label("Judge optional").fill("b")
    page.get_by_label("Have the judge write a summary").check()
    page.get_by_role("button", name="Create the run").click()
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text("Model-written")).to_be_visible()
    expect(page.get_by_role("checkbox", name="Reused 260")).to_be_visible()
    assert len(endpoint.requests) == 261

    endpoint.behaviour = lambda request: "something else"
    worse = project.run("--tb=no", models="a").report["run"]["id"]
    page.goto(f"{dashboard.url}/compare?old={first['id']}&new={worse}")
    assert len(set(page.locator("[name=old] option").all_text_contents())) == 3
    page.get_by_role("link", name="260 cases").click()
    expect(page.locator("#shown")).to_have_text("100 of 260 matching cases")
    page.get_by_label("Search the cases").fill("name-259 something")
    page.get_by_role("button", name="name-259 on a").click()
    expect(page.locator(".pair .trial > details[open] > pre")).to_have_text(["ok", "something else"])

    page.goto(f"{dashboard.url}/runs/{worse}")
    page.once("dialog", lambda question: question.dismiss())
    page.get_by_role("button", name="Delete").click()
    assert len(dashboard.get("/test-runs")) == 3
    page.once("dialog", lambda question: question.accept())
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("2 runs in this project")).to_be_visible()
    assert not list(project.folder.glob(f".llmbench/*/{worse}*"))


def test_the_review_queue_is_worked_from_the_keyboard(dashboard, page, project, endpoint):
    help_desk.write(project, endpoint.url)
    endpoint.behaviour = help_desk.models()
    run = project.run("--llm-judge=judge", "--llm-case=ball,apology", models="large,small").report["run"]["id"]
    before = [model["mean"] for model in status(dashboard, run)["figures"]]
    page.goto(f"{dashboard.url}/runs/{run}")
    page.get_by_role("link", name="Review 3 replies").click()
    expect(page.get_by_text("The bat costs $1.05")).to_be_visible()
    page.keyboard.type("wIt's: #muddled\nf")
    expect(page.get_by_text("I am sorry, large.").first).to_be_visible()
    page.keyboard.press("j")
    expect(page.get_by_text("I am sorry, small.").first).to_be_visible()
    page.reload()
    expect(page.get_by_text("I am sorry, small.").first).to_be_visible()
    page.keyboard.press("k")
    expect(page.get_by_text("I am sorry, large.").first).to_be_visible()
    page.keyboard.press("p")
    expect(page.get_by_text("3 of 3. 1 not marked yet.")).to_be_visible()
    assert "It's: #muddled" in (project.folder / "llmbench-marks.yaml").read_text()
    assert before == [0.6, 0.6] and [m["mean"] for m in dashboard.get("/test-runs")[0]["figures"]] == [1, 0.1]
    assert dashboard.call("POST", f"/test-runs/{run}/marks", {"case": "ball", "model": "x", "passed": True})[0] == 404


def test_no_button_is_shown_before_it_works(dashboard, page, project):
    project.cases(1)
    run = dashboard.call("POST", "/test-runs", {"models": ["a"]})[1]["id"]
    page.route("**/runs.js", lambda route: (page.wait_for_timeout(1000), route.continue_()))
    page.goto(f"{dashboard.url}/runs/{run}", wait_until="commit")
    page.get_by_role("button", name="Start").click()
    expect(page.locator("[data-state=complete]")).to_be_visible(timeout=20_000)


def test_a_real_model_is_started_cancelled_resumed_marked_and_exported(dashboard, page, project, snapshot):
    lines = (
        f"- {{id: n{n}, prompt: 'Count from {n} to {n + 40}.', max_tokens: 60, check: [equals: none]}}"
        for n in range(12)
    )
    project.write("count.llm.yaml", "\n".join(["cases:", *lines]))
    page.goto(f"{dashboard.url}/new-run")
    page.get_by_label("Other models").fill(f"local:{snapshot}")
    page.get_by_role("button", name="Create the run").click()
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("button", name="n0 on local")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Resume").click()
    expect(page.locator("[data-state=complete]")).to_be_visible()
    page.get_by_role("button", name="n3 on local").click()
    page.get_by_role("button", name="Mark as a pass").click()
    expect(page.get_by_role("dialog")).to_contain_text("marked as a pass")
    page.keyboard.press("Escape")
    expect(page.get_by_text("Scored by a person's mark")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    rows = list(csv.DictReader(download.value.path().open()))
    assert [row["case"] for row in rows if row["score"] == "1.0"] == ["n3"] and all(row["reply"] for row in rows)


def test_a_mark_changes_what_got_worse_and_a_needed_baseline_stays(dashboard, project, endpoint):
    project.cases(8)
    old = project.run(models="a").report["run"]["id"]
    endpoint.behaviour = lambda request: fails(400) if request.prompt == "q7" else "no"
    new = project.run("--llm-baseline=last", models="a").report["run"]["id"]
    dashboard.call("POST", f"/test-runs/{new}/marks", {"case": "q0", "model": "a", "passed": True})
    [drift] = dashboard.get(f"/reports/{new}")["baseline"]["models"]
    assert len(drift["worse"]) == 6 and drift["comparison"]["diff"] == pytest.approx(-6 / 7)
    assert dashboard.call("DELETE", f"/test-runs/{old}")[0] == 409
