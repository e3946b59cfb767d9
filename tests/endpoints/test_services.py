"""How real endpoints behave across requests: limits, outages, rejected parameters and misleading answers."""

import asyncio
import itertools
import socket
import statistics
import time
from email.utils import formatdate

import pytest
from endpoint import Stream, after, fails, says


def statuses(ran, model):
    return {result["status"] for result in ran.report["results"] if result["model"] == model}


def total_latency(ran):
    """Requests that are served one by one fit between any two moments around them, however slow the machine."""
    return sum(result["latency_s"] for result in ran.report["results"])


@pytest.mark.parametrize(
    "refusal",
    [
        lambda: fails(429, retry_after=1),
        lambda: fails(429, retry_after=formatdate(time.time() + 2, usegmt=True)),
        lambda: fails(429, retry_after_ms=1000),
        lambda: fails(
            429, [{"error": {"message": "You exceeded your current quota", "details": [{"retryDelay": "1s"}]}}]
        ),
    ],
    ids=["seconds", "date", "milliseconds", "body"],
)
def test_a_stated_wait_holds_the_model_back(project, endpoint, refusal):
    endpoint.behaviour = lambda request: refusal() if len(endpoint.requests) == 1 else "ok"
    project.cases(3)
    ran = project.run("--llm-concurrency=1")
    assert ran.code == 0 and endpoint.requests[1].at - endpoint.requests[0].at >= 0.99
    assert total_latency(ran) < time.monotonic() - (endpoint.requests[0].at + 0.99)


def test_refusals_do_not_use_up_the_retries(project, endpoint):
    endpoint.behaviour = lambda request: fails(429, retry_after_ms=20) if len(endpoint.requests) < 40 else "ok"
    project.cases(2)
    assert project.run().code == 0


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda: fails(429, {"error": {"code": "insufficient_quota", "message": "top up"}}), "top up"),
        (lambda: fails(429, "Rate limit reached for requests per day (RPD)", retry_after=5), "per day"),
        (lambda: fails(402, {}), "HTTP 402"),
        (lambda: fails(401, "Incorrect key"), "Incorrect key; no key was sent, so set LLMBENCH_API_KEY"),
        (lambda: fails(429, retry_after=3600), "the wait would be 3,600 s and the limit is 150 s"),
        (lambda: fails(200, {"error": "Unexpected endpoint or method."}), "/v1/chat/completions answered HTTP 200"),
    ],
)
def test_what_stops_an_endpoint_is_said_once(project, endpoint, answer, words):
    endpoint.behaviour = lambda request: answer()
    project.cases(30)
    ran = project.run(models="a,b")
    assert ran.code == 1 and ran.out.count(words) == 1 and len(endpoint.requests) <= 4
    assert "60 errors" in ran.out and "--llm-resume=" in ran.out


def test_a_refused_connection_is_said_once(project, workers):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        project.url = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        project.cases(30)
        ran = project.run(*workers)
    assert ran.code == 1 and ran.out.count(f"cannot connect to {project.url} (connection refused). Is the server") == 1


def test_a_wrong_base_path_is_named(project):
    project.url = project.url.removesuffix("/v1")
    project.cases(1)
    assert (
        f"{project.url}/chat/completions answered HTTP 404: 404: Not Found; most endpoints end in /v1"
        in project.run().out
    )


def test_an_unknown_model_stops_alone(project, endpoint):
    endpoint.pages["/v1/models"] = {"data": [{"id": "qwen3:8b"}, {"id": "gemma"}]}
    endpoint.behaviour = lambda request: "ok" if request.model == "gemma" else fails(404, "model 'qwen3:8' not found")
    project.cases(30)
    ran = project.run(models="qwen3:8,gemma")
    assert ran.out.count("not found; did you mean 'qwen3:8b'?") == 1 and len(endpoint.requests) <= 32
    assert (statuses(ran, "qwen3:8"), statuses(ran, "gemma"), ran.code) == ({"error"}, {"passed"}, 1)


@pytest.mark.slow
def test_loading_is_waited_for_visibly_and_outside_the_latency(project, endpoint):
    endpoint.behaviour = lambda request: fails(503, "Loading model")
    project.cases(2)
    process = project.start(*project.live_options(), "--llm-concurrency=1")
    assert any("finish loading its model" in line for line in process.stdout)
    refused = endpoint.requests[-1]
    endpoint.behaviour = lambda request: "ok"
    ran = project.finish(process)
    assert ran.code == 0 and total_latency(ran) < time.monotonic() - refused.at


@pytest.mark.parametrize(
    ("name", "status", "said", "instead"),
    [
        (
            "max_tokens",
            400,
            "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
            "max_completion_tokens",
        ),
        ("max_tokens", 400, "max_tokens is too large: this model supports at most 4096", None),
        (
            "max_tokens",
            400,
            "This model's maximum context length is 8192 tokens. However, you requested 16012 tokens",
            None,
        ),
        ("max_tokens", 413, "Request too large on tokens per minute (TPM): Limit 6000, Requested 16,011", None),
        ("temperature", 400, "Unsupported value: 'temperature' does not support 0 with this model.", None),
        (
            "stream_options",
            422,
            {
                "detail": [
                    {
                        "loc": ["body", "stream_options"],
                        "msg": "Extra inputs",
                        "input": {"messages": [], "temperature": 0},
                    }
                ]
            },
            None,
        ),
    ],
)
def test_a_rejected_parameter_is_negotiated_once_for_each_model(project, endpoint, name, status, said, instead):
    endpoint.behaviour = lambda request: (
        fails(status, said) if request.model == "picky" and name in request.body else "ok"
    )
    project.cases(5)
    ran = project.run("--llm-concurrency=1", models="picky,easy")
    sent = {request.model: set(request.body) for request in endpoint.requests}
    assert ran.code == 0 and len(endpoint.requests) == 11 and f"Note: picky rejects {name}" in ran.out
    assert sent["easy"] ^ sent["picky"] == {name, instead} - {None}


def test_one_overlong_prompt_leaves_the_cap_on_the_others(project, endpoint):
    endpoint.behaviour = lambda request: (
        fails(400, "prompt + max_tokens exceed the context length") if request.prompt == "q0" else "ok"
    )
    project.cases(2)
    ran = project.run("--llm-concurrency=1")
    assert [result["status"] for result in ran.results.values()] == ["error", "passed"]
    assert "max_tokens" in endpoint.requests[-1].body and not ran.report["run"]["notes"]


@pytest.mark.parametrize("loaded", ["loaded.gguf", "b"])
def test_two_models_served_by_one_are_an_error_also_after_a_resume(project, endpoint, loaded):
    endpoint.behaviour = lambda request: says("ok", model=loaded)
    project.cases(6)
    for ran in (project.run(models="a,b"), project.pytest("--llm-resume=last", "--llm-json=out.json")):
        assert ran.code == 1 and f"a and b are both answered by {loaded}" in ran.out
        assert ran.report["comparisons"][0]["cases"] == 0


def test_the_same_id_and_a_dated_alias_are_fine_and_a_change_is_flagged(project, endpoint):
    endpoint.behaviour = lambda request: says("ok", model=f"{request.model}-2031-0{1 + (request.prompt == 'q2')}")
    project.write("llmbench.yaml", "models: [a, {name: warm, id: a, params: {temperature: 1}}, b]")
    project.cases(3)
    ran = project.run("--llm-concurrency=1", models="all")
    assert ran.code == 0 and ran.report["results"][0]["served_model"] == "a-2031-01"
    assert "the model that answers for b changed during the run: b-2031-01, then b-2031-02" in ran.out


@pytest.mark.parametrize(
    ("words", "counted", "status"),
    [(8000, 2050, "error"), (4600, 4096, "error"), (4000, 3000, "error"), (1900, 2050, "passed"), (8000, 10, "passed")],
)
def test_a_prompt_cut_to_the_window_is_an_error(project, endpoint, words, counted, status):
    endpoint.behaviour = lambda request: says("ok", prompt=counted)
    project.write("long.llm.yaml", f"cases: [{{id: long, prompt: {'word ' * words}, check: [equals: ok]}}]")
    result = project.run().results["long"]
    assert result["status"] == status and ("context window" in result["detail"]) == (status == "error")


def one_slot(service_time, on_turn=lambda request: asyncio.sleep(0)):
    slot = asyncio.Lock()

    async def behaviour(request):
        async with slot:
            await on_turn(request)
            await asyncio.sleep(service_time)
        return "ok"

    return behaviour


@pytest.mark.slow
def test_auto_concurrency_stays_out_of_a_queue(project, endpoint):
    serve, queued = one_slot(0.5), []
    endpoint.behaviour = lambda request: queued.append(endpoint.in_flight > 1) or serve(request)
    project.cases(20)
    ran = project.run("--llm-timeout=0.99")
    assert ran.code == 0 and len(endpoint.requests) == 20 and endpoint.peak == 2 and sum(queued) < 10


def test_ollama_gets_one_model_at_a_time_and_its_loading_is_no_latency(project, endpoint, workers):
    loaded = []

    async def load(model):
        if loaded[-1:] != [model]:
            loaded.append(model)
            await asyncio.sleep(0.5)
        return {"done": True}

    endpoint.pages = {"/api/version": {"version": "0.24.0"}, "/api/generate": lambda body: load(body["model"])}
    endpoint.behaviour = one_slot(0.03, lambda request: load(request.model))
    project.cases(10)
    began = time.monotonic()
    ran = project.run("--llm-concurrency=10", *workers, models="a,b")
    assert ran.code == 0 and loaded == ["a", "b"]
    assert total_latency(ran) < time.monotonic() - began - 2 * 0.5


def test_a_retry_keeps_its_models_turn(project, endpoint):
    project.write("llmbench.yaml", "one_model_at_a_time: true")
    endpoint.behaviour = lambda request: "ok" if request.attempt else fails(500)
    project.cases(1)
    assert project.run(models="a,b").code == 0 and [request.model for request in endpoint.requests] == [*"aabb"]


@pytest.mark.slow
def test_auto_concurrency_climbs_to_a_cap_and_stays(project, endpoint):
    endpoint.behaviour = lambda request: fails(429) if endpoint.in_flight > 24 else after(0.3)(request)
    project.cases(300)
    assert project.run().code == 0 and endpoint.peak > 24 and len(endpoint.requests) < 340


def test_a_providers_limits_hold_across_workers(project, endpoint):
    endpoint.behaviour = after(0.25)
    project.write(
        "llmbench.yaml",
        f"providers: {{p: {{endpoint: '{endpoint.url}', concurrency: 2, requests_per_minute: 600}}}}\nmodels: [{{name: m, provider: p}}]",
    )
    project.cases(12)
    assert project.run("-n", "2", "--llm-concurrency=64").code == 0 and endpoint.peak == 2
    assert statistics.median(b.at - a.at for a, b in itertools.pairwise(endpoint.requests)) > 0.09


def test_the_budget_holds_with_requests_in_flight_and_a_resume_finishes(project, endpoint, workers):
    # Each reply uses all of its cap, for $0.10.
    endpoint.behaviour = after(0.05, lambda request: says("ok", completion=request.body["max_tokens"]))
    project.write("llmbench.yaml", "max_tokens_default: 100\nmodels: [{name: m, price: {input: 0, output: 1000}}]")
    project.cases(30)
    ran = project.run("--llm-budget=1.05", "--llm-concurrency=64", *workers)
    assert len(endpoint.requests) == 10 and ran.report["run"]["spent"] == pytest.approx(1)
    assert ran.code == 1 and ran.out.count("the budget of $1.05 is reached") == 1 and not ran.report["run"]["complete"]
    assert project.pytest("--llm-resume=last", "--llm-budget=1.25").code == 1 and len(endpoint.requests) == 12
    ran = project.pytest("--llm-resume=last", "--llm-budget=4", "--llm-json=out.json")
    assert (ran.code, len(endpoint.requests), ran.report["run"]["spent"]) == (0, 30, pytest.approx(3))


def test_a_keyless_loopback_endpoint_costs_nothing(project):
    project.cases(3)
    ran = project.run("--llm-budget=0")
    assert ran.code == 0 and ran.report["models"][0]["cost"] == 0


def test_under_a_budget_the_cap_is_never_dropped(project, endpoint):
    endpoint.behaviour = lambda request: fails(400, "max_tokens is too large")
    project.write("llmbench.yaml", "models: [{name: m, price: {input: 1, output: 1}}]")
    project.cases(1)
    assert "a budget needs a cap on tokens" in project.run("--llm-budget=5").out and len(endpoint.requests) == 1


def test_a_nearby_server_that_drops_kept_connections_gets_new_ones(project, endpoint):
    project.cases(6)
    endpoint.behaviour = lambda request: "ok" if request.headers.get("Connection") == "close" else Stream([None])
    assert project.run().code == 0
