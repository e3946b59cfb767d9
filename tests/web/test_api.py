import json

import pytest
from endpoint import after
from project import wait_until


def finished(dashboard, run_id):
    wait_until(lambda: dashboard.get(f"/test-runs/{run_id}")["status"] != "running")
    return dashboard.get(f"/test-runs/{run_id}")


def test_a_run_is_created_cancelled_and_resumed(dashboard, project, endpoint):
    project.cases(4)
    project.write("test_plain.py", "def test_fails(): assert False")
    endpoint.behaviour = lambda request: after(60)(request) if request.prompt == "q2" else "ok"
    status, run = dashboard.call(
        "POST", "/test-runs", {"name": "Mine", "models": ["a"], "cases": ["q0", "q1", "q2", "py-cosine"]}
    )
    path = f"/test-runs/{run['id']}"
    assert (status, run["status"], endpoint.requests) == (201, "created", [])
    assert "no run 'last'" in project.llmbench("show").out and dashboard.raw("GET", f"/runs/{run['id']}")[0] == 200
    assert dashboard.call("POST", f"{path}/start")[0] == 202 and dashboard.call("POST", f"{path}/start")[0] == 409
    wait_until(lambda: "q2" in endpoint.prompts and ".." in dashboard.get(path)["output"])
    cancelled = dashboard.call("POST", f"{path}/cancel")[1]
    assert (cancelled["status"], cancelled["done"], cancelled["planned"]) == ("incomplete", 2, 4)
    endpoint.behaviour = lambda request: "ok"
    dashboard.call("POST", f"{path}/start")
    assert (finished(dashboard, run["id"])["status"], endpoint.prompts.count("q0")) == ("complete", 1)
    assert [result["score"] for result in dashboard.get(f"{path}/results")] == [1, 1, 1, 0]
    assert dashboard.get(f"/reports/{run['id']}")["models"][0]["mean"] == 0.75 and dashboard.get(path)["name"] == "Mine"


@pytest.mark.slow
def test_a_run_that_pytest_refuses_says_why(dashboard, project):
    project.cases(1)
    run = dashboard.call("POST", "/test-runs", {"models": ["a"], "budget": 1})[1]
    dashboard.call("POST", f"/test-runs/{run['id']}/start")
    state = finished(dashboard, run["id"])
    assert state["status"] == "failed" and "the cost of a cannot be known" in state["output"]
    assert dashboard.call("POST", "/test-runs", {"models": [], "cases": ["q0"]})[0] == 422
    assert (
        dashboard.call("POST", "/test-runs", {"models": ["a"], "cases": ["nope"]})[1]["detail"]
        == "there is no case 'nope'"
    )
    assert dashboard.call("GET", "/test-runs/nope")[0] == 404


def test_runs_of_the_command_line_are_there_and_no_page_shows_a_key(dashboard, project, endpoint):
    project.cases(8)
    old = project.run(models="a").report["run"]["id"]
    endpoint.behaviour = lambda request: "no \ud800 secret-key-0123456789"
    new = project.run(models="a").report["run"]["id"]
    assert dashboard.get(f"/reports/{new}") == json.loads((project.folder / "out.json").read_text())
    assert "a is worse than the baseline" in dashboard.raw("GET", f"/compare?old={old}&new={new}")[1]
    pages = [
        "/",
        "/runs",
        f"/runs/{new}",
        "/compare",
        "/cases",
        "/cases/q0",
        "/cases/py-cosine",
        "/new-case",
        "/new-run",
        "/settings",
    ]
    for path in [
        *pages,
        "/api/models",
        "/api/test-runs",
        f"/api/test-runs/{new}/results",
        f"/api/reports/{new}?format=html",
        "/openapi.json",
    ]:
        status, text = dashboard.raw("GET", path)
        assert status == 200 and "secret-key" not in text, path
    assert {"/api/models", "/api/test-runs/{id}/start", "/api/reports/{id}"} <= json.loads(text)["paths"].keys()


def test_foreign_hosts_and_origins_are_refused(dashboard, project):
    assert dashboard.raw("GET", "/api/models", Host="evil.example")[0] == 403
    assert dashboard.raw("GET", "/api/models", Host="localhost:7357")[0] == 200
    for origin in ("http://evil.example", "null", "http://127.0.0.1:1"):
        assert dashboard.raw("POST", "/api/test-runs", {"models": ["a"]}, Origin=origin)[0] == 403
    assert dashboard.raw("PUT", "/api/settings", {}, Origin=dashboard.url)[0] == 200
    second = project.llmbench("serve", f"--port={dashboard.url.rpartition(':')[2]}")
    assert second.code == 2 and "is in use" in second.out


def test_beyond_loopback_it_demands_a_token(serve):
    dashboard = serve("--host=0.0.0.0")
    token = dashboard.announced.partition("?token=")[2]
    assert [
        dashboard.raw("GET", "/api/models", Authorization=f"Bearer {given}")[0] for given in ("", "wrong", token)
    ] == [401, 401, 200]
    assert dashboard.raw("GET", "/", Cookie=f"llmbench_token={token}")[0] == 200
