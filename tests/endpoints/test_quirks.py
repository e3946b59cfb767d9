"""What particular services insist on, limit or leave unsaid."""

import asyncio
import json
import subprocess
import sys
from unittest import mock

import pytest
from endpoint import DONE, Stream, after, delta, fails, says, usage
from protocols import Said, TokenRate

from pytest_llmbench.dashboard import processes
from pytest_llmbench.skills.harnesses import BUILT_IN
from pytest_llmbench.skills.home import Home
from pytest_llmbench.sources.embedded.weights import choose_gguf

USE_RESPONSES = "Function tools with reasoning_effort are not supported for m in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'."
ONLY_RESPONSES = "This model is only supported in v1/responses and not in v1/chat/completions."
WRITTEN = [
    {"role": "user", "content": "Where is it?"},
    {
        "role": "assistant",
        "content": "",
        "tool_calls": [{"id": "a", "type": "function", "function": {"name": "track", "arguments": "{}"}}],
    },
    {"role": "tool", "tool_call_id": "a", "content": "Lyon"},
]


def write_cases(project, *cases):
    listed = [{"id": f"c{n}", "prompt": f"c{n}", "check": {"equals": "ok"}} | case for n, case in enumerate(cases)]
    project.write(
        "a.llm.yaml",
        json.dumps({"cases": [{k: v for k, v in case.items() if v} for case in listed]}, ensure_ascii=False),
    )


def statuses(ran, model="m"):
    return [result["status"] for result in ran.report["results"] if result["model"] == model]


@pytest.mark.parametrize(("status", "words"), [(400, USE_RESPONSES), (404, ONLY_RESPONSES)])
def test_a_service_that_says_use_responses_gets_that(project, endpoint, status, words):
    endpoint.behaviour = lambda request: fails(status, words) if (request.model, request.api) == ("m", "chat") else "ok"
    endpoint.pages["/v1/models"] = {"data": [{"id": "m"}]}
    write_cases(project, *[{"tools": [{"name": "track"}]}] * 4)
    ran = project.run("--llm-concurrency=1")
    assert ran.code == 0 and "m is asked through /responses" in ran.out and len(endpoint.requests) == 5
    assert not any("reasoning" in name for request in endpoint.requests for name in request.body)
    project.write("llmbench.yaml", "api: chat")
    ran = project.run(models="m,other")
    assert (statuses(ran), statuses(ran, "other")) == (["error"] * 4, ["passed"] * 4) and "did you mean" not in ran.out
    assert ran.out.count("set api: responses") == 1


def test_a_server_that_lacks_the_protocol_is_named_once(project, endpoint):
    endpoint.behaviour = lambda request: fails(404, "Not Found")
    project.write("llmbench.yaml", "api: messages")
    project.cases(5)
    assert project.run().out.count("/v1/messages answered HTTP 404: Not Found; if it does not have this protocol") == 1


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_a_model_that_may_not_be_streamed(project, endpoint, api):
    refusal = {"error": {"message": "Your organization must be verified to stream this model.", "param": "stream"}}
    endpoint.behaviour = lambda request: (
        fails(400, refusal) if {"stream", "stream_options"} & request.body.keys() else "ok"
    )
    project.write("llmbench.yaml", f"api: {api}")
    project.cases(3)
    ran = project.run("--llm-concurrency=1")
    assert ran.code == 0 and "m may not be streamed" in ran.out and len(endpoint.requests) == 4


@pytest.mark.parametrize(
    ("words", "has_it"),
    [
        (
            "Function call is missing a thought_signature in functionCall parts.",
            lambda turn: "thought_signature" in str(turn["tool_calls"][0]),
        ),
        (
            "Tool call id was a but must be a-z, A-Z, 0-9, with a length of 9.",
            lambda turn: len(turn["tool_calls"][0]["id"]) == 9,
        ),
        (
            "The `reasoning_content` in the thinking mode must be passed back to the API.",
            lambda turn: turn.get("reasoning_content"),
        ),
    ],
)
def test_a_written_tool_history_gets_the_state_that_a_service_insists_on(project, endpoint, words, has_it):
    routed = {
        "error": {"message": "Provider returned error", "metadata": {"raw": json.dumps({"error": {"message": words}})}}
    }
    endpoint.behaviour = lambda r: "ok" if r.model == "plain" or has_it(r.body["messages"][1]) else fails(400, routed)
    write_cases(project, {"prompt": None, "messages": WRITTEN, "tools": [{"name": "track"}]})
    ran = project.run(models="m,plain")
    assert ran.code == 0 and "stand-in" in ran.out
    assert [request.body["messages"] for request in endpoint.requests if request.model == "plain"] == [WRITTEN]


def test_a_service_that_rejects_its_own_reasoning_does_not_get_it(project, endpoint):
    refusal = "'messages.1' : property 'reasoning_content' is unsupported"
    endpoint.behaviour = lambda r: (
        fails(400, refusal) if "reasoning_content" in str(r.body) else Said("ok", thought="hm")
    )
    project.write("test_a.py", "def test_a(chat):\n    chat.ask('one')\n    assert chat.ask('two') == 'ok'")
    assert project.run().code == 0


@pytest.mark.parametrize(
    ("status", "words"),
    [
        (400, "Unsupported value: 'messages[0].role' does not support 'system' with this model."),
        (400, "Developer instruction is not enabled for models/gemma-3-27b-it"),
        (500, "System role not supported"),
        (400, "Conversation roles must alternate user/assistant/user/assistant/..."),
    ],
)
def test_a_system_message_is_folded_in_where_it_is_rejected(project, endpoint, status, words):
    def behaviour(request):
        if request.body["messages"][0]["role"] == "system":
            return fails(status, words)
        return "ok" if request.prompt == "Be brief\n\nc0" else '{"score": 1, "reasons": "fine"}'

    endpoint.behaviour = behaviour
    write_cases(project, {"system": "Be brief", "rubric": "kind"})
    ran = project.run("--llm-judge=j")
    assert ran.code == 0 and "m rejects a system message" in ran.out and "j (judge) rejects a system" in ran.out


def test_a_request_above_the_whole_rate_fails_alone_and_at_once(project, endpoint):
    def behaviour(request):
        size = {"q3": 50_000, "q4": 21_000}.get(request.prompt, 10) + (request.cap or 0)
        return (
            fails(429, f"Request too large for m on tokens per min (TPM): Limit 30000, Requested {size}.")
            if size > 30_000
            else "ok"
        )

    endpoint.behaviour = behaviour
    project.cases(30)
    assert statuses(project.run()) == ["passed"] * 3 + ["error"] + ["passed"] * 26 and endpoint.prompts.count("q3") == 1


@pytest.mark.parametrize(
    "refusal",
    [
        lambda: fails(429, "Quota exceeded for limit 'Gemini 2.5 Pro Requests per day per user'"),
        lambda: fails(402, "This request requires more credits, or fewer max_tokens. You can only afford 12."),
        lambda: fails(429, "m is temporarily rate-limited upstream. Please retry shortly.", retry_after=200),
        lambda: fails(404, {"error": {"code": "DeploymentNotFound", "message": "The API deployment does not exist."}}),
    ],
)
def test_one_models_limit_stops_no_other(project, endpoint, refusal):
    endpoint.behaviour = lambda request: refusal() if request.model == "m" else "ok"
    project.cases(30)
    ran = project.run(models="m,well")
    assert (statuses(ran), statuses(ran, "well")) == (["error"] * 30, ["passed"] * 30) and len(endpoint.requests) < 36


def test_nor_does_it_hold_another_back(project, endpoint):
    def behaviour(request):
        is_other_done = [each.model for each in endpoint.requests].count("well") == 60
        if request.model == "m":
            return "ok" if is_other_done else fails(429, "m is rate-limited upstream", retry_after_ms=200)
        return after(0.05)(request)

    endpoint.behaviour = behaviour
    project.cases(60)
    assert project.run("--llm-concurrency=8", models="m,well").code == 0
    arrivals = [request.at for request in endpoint.requests if request.model == "well"]
    assert min(b - a for a, b in zip(arrivals[30:], arrivals[34:], strict=False)) < 0.05, "several at once"


def test_a_reply_that_low_credit_cut_short_is_not_the_models_fault(project, endpoint):
    def behaviour(request):
        if request.cap > 1000:
            return fails(
                402,
                f"More credits, or fewer max_tokens. You requested up to {request.cap} tokens, but can only afford 1000.",
            )
        return Said("ok", is_cut=request.prompt == "q1")

    endpoint.behaviour = behaviour
    project.cases(3)
    assert statuses(project.run()) == ["passed", "error", "passed"]


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_the_cap_does_not_use_up_the_token_rate_and_cuts_no_reply(project, endpoint, api):
    endpoint.behaviour = rate = TokenRate(200_000, lambda r: Said("ok", completion=3000 if r.prompt == "q150" else 5))
    project.write("llmbench.yaml", f"api: {api}\nmodels: [{{name: m, price: {{input: 0, output: 1000000}}}}]")
    project.cases(200)
    ran = project.run("--llm-concurrency=3")
    first, again = (request.cap for request in endpoint.requests if request.prompt == "q150")
    assert ran.code == 0 and rate.refused < 10 and first < 3000 < again == 16_000 and "asked for again" in ran.out
    assert ran.results["q150"]["cost"] == 3000 and ran.report["run"]["spent"] == 199 * 5 + 3000 + first


@pytest.mark.parametrize(("limit", "prompt", "status"), [(8000, 80, 413), (4000, 0, 429)])
def test_a_rate_below_the_cap_leaves_a_reply_all_the_room_there_is(project, endpoint, limit, prompt, status):
    def behaviour(request):
        cap, length = request.cap or 2048, {"q0": 5, "q1": 3000, "q2": 9000}[request.prompt]
        if cap + prompt > limit:
            words = f"Request too large for m on tokens per minute: Limit {limit}, Requested {cap + prompt}"
            return fails(status, words, x_ratelimit_limit_tokens=limit)
        return Said("ok", is_cut=length > cap, completion=min(length, cap))

    endpoint.behaviour = behaviour
    project.cases(3)
    assert statuses(project.run("--llm-concurrency=1")) == ["passed", "passed", "error"]


def test_under_a_budget_a_prompts_size_does_not_become_the_cap(project, endpoint):
    words = "This model's maximum context length is 16384 tokens. However, you requested 16000 output tokens and your prompt contains at least 385 input tokens"
    endpoint.behaviour = lambda r: fails(400, words) if (r.prompt, r.cap) == ("q0", 16_000) else "ok"
    project.write("llmbench.yaml", "models: [{name: m, price: {input: 1, output: 1}}]")
    project.cases(2)
    assert project.run("--llm-budget=1").code == 0 and [r.cap for r in endpoint.requests] == [16_000, 8000, 16_000]


def test_nor_does_one_overlong_prompt_stop_the_model(project, endpoint):
    words = "prompt + max_tokens exceed the context length"
    endpoint.behaviour = lambda request: fails(400, words) if request.prompt == "q0" else "ok"
    project.write("llmbench.yaml", "models: [{name: m, price: {input: 1, output: 1}}]")
    project.cases(2)
    assert statuses(project.run("--llm-budget=1")) == ["error", "passed"]


def test_a_tool_call_that_ends_at_the_cap_was_cut_off(project, endpoint):
    endpoint.behaviour = lambda request: Said(calls=[("track", {})], completion=30)
    write_cases(project, {"tools": [{"name": "track"}], "max_tokens": 30, "check": {"tool_call": "track"}})
    assert project.run().results["c0"]["flag"] == "cut_off"


@pytest.mark.parametrize("order", [1, -1])
def test_a_cases_own_cap_stays_where_the_default_is_rejected(project, endpoint, order):
    def behaviour(request):
        if (request.cap or 0) > 8000:
            return fails(
                400,
                f"This model's maximum context length is 8192 tokens. However, you requested {request.cap + 9} tokens",
            )
        return Said("ok", is_cut=request.cap == 5)

    endpoint.behaviour = behaviour
    write_cases(project, *[{}, {"max_tokens": 5}][::order])
    assert statuses(project.run("--llm-concurrency=1")) == ["passed", "failed"][::order]


def test_a_cap_that_must_be_sent_is_brought_within_the_models_range(project, endpoint):
    def behaviour(request):
        if request.cap > 4096 and request.api == "messages":
            return fails(
                400, f"max_tokens: {request.cap} > 4096, which is the maximum allowed for claude-3-haiku-20240307"
            )
        if request.cap < 16:
            return fails(
                400,
                "Invalid 'max_output_tokens': integer below minimum value. Expected a value >= 16, but got 5 instead.",
            )
        return Said("ok", completion=9)

    endpoint.behaviour = behaviour
    write_cases(project, {}, {"max_tokens": 5}, {"max_tokens": 10})
    for api, cap in (("messages", 4096), ("responses", 16_000)):
        project.write("llmbench.yaml", f"api: {api}")
        assert statuses(project.run("--llm-concurrency=1")) == ["passed", "failed", "passed"]
        assert [request.cap for request in endpoint.requests if request.prompt == "c0"][-1] == cap


def test_text_only_content_skips_the_cases_with_images(project, endpoint):
    endpoint.behaviour = lambda request: fails(400, "messages[0].content must be a string")
    write_cases(project, {"image": "data:image/png;base64,AAAA"})
    assert statuses(project.run()) == ["skipped"]


def test_the_hosts_of_a_router_are_stored_and_shown_when_they_vary(project, endpoint):
    def behaviour(request):
        host = "Far" if (request.model, request.prompt) == ("m", "q2") else "Near"
        return Stream([delta("stop", content="ok") | {"provider": host}, usage(), DONE])

    endpoint.behaviour = behaviour
    project.cases(3)
    ran = project.run(models="m,steady")
    assert "m was served by several hosts" in ran.out and "Near (2), Far (1)" in ran.out and "steady was" not in ran.out
    assert [result["host"] for result in ran.report["results"] if result["model"] == "steady"] == ["Near"] * 3


SENTENCES = {
    # With about as many tokens as a tokenizer that is good at the script makes of it.
    "hindi": ("आज मौसम बहुत अच्छा है और हम बाज़ार जा रहे हैं। ", 13),
    "bengali": ("আজ আবহাওয়া খুব ভালো এবং আমরা বাজারে যাচ্ছি। ", 14),
    "tamil": ("இன்று வானிலை மிகவும் நன்றாக இருக்கிறது. ", 11),
    "chinese": ("今天天气很好，我们一起去市场买东西。", 11),
    "russian": ("Сегодня хорошая погода, и мы вместе идём на рынок. ", 14),
}


@pytest.mark.parametrize("is_ollama", [False, True])
def test_a_cut_prompt_is_told_from_a_whole_one_in_any_script(project, endpoint, is_ollama):
    if is_ollama:
        endpoint.pages = {
            "/api/version": {"version": "0.24.0"},
            "/api/ps": {"models": [{"name": "m:latest", "context_length": 4096}]},
        }
    counts = {
        text * (total // count): min(total // count * count, 4096)
        for text, count in SENTENCES.values()
        for total in (2054, 3500, 9000)
    }
    endpoint.behaviour = lambda request: says("ok", prompt=counts[request.prompt])
    write_cases(project, *({"prompt": prompt} for prompt in counts))
    assert statuses(project.run()) == ["passed", "passed", "error"] * len(SENTENCES)


def test_long_runs_of_one_character_are_few_tokens(project, endpoint):
    endpoint.behaviour = lambda request: says("ok", prompt=2050)
    write_cases(project, {"prompt": f"{'-' * 80}{' ' * 40}{'─' * 30} total\n" * 300})
    assert statuses(project.run()) == ["passed"]


def test_a_reply_that_outgrew_the_window_or_lost_a_turn_is_not_scored(project, endpoint):
    endpoint.pages = {
        "/api/version": {"version": "0.24.0"},
        "/api/ps": {"models": [{"name": "m", "context_length": 4096}]},
    }
    counts = {"c0": (96, 4000), "c1": (97, 4000), "c2": (20, 5), "c3": (3020, 5)}
    endpoint.behaviour = lambda request: says(
        "ok", **dict(zip(["prompt", "completion"], counts[request.prompt], strict=True))
    )
    write_cases(
        project, {}, {}, *({"messages": [{"user": "word " * words}, {"assistant": "Yes"}]} for words in (5000, 3000))
    )
    assert statuses(project.run()) == ["passed", "error", "error", "passed"]


@pytest.mark.parametrize("concurrency", ["auto", "6"])
@pytest.mark.slow
def test_time_in_a_one_slot_queue_makes_no_model_the_fastest(project, endpoint, concurrency):
    slot = asyncio.Lock()

    async def behaviour(request):
        async with slot:
            await asyncio.sleep({"quick": 0.2, "slow": 0.25}[request.model])
        return "ok"

    endpoint.behaviour = behaviour
    project.cases(6)
    ran = project.run(f"--llm-concurrency={concurrency}", models="quick,slow")
    assert ran.report["decision"]["fastest"] == "quick" or "waited in the server's queue" in ran.text
    assert sum(bool(result["queue_s"]) for result in ran.report["results"]) >= (1 if concurrency == "auto" else 10)


def test_a_server_with_free_slots_has_its_fastest_named(project, endpoint):
    endpoint.behaviour = lambda request: after({"quick": 0.1, "slow": 0.3}[request.model])(request)
    project.cases(12)
    assert project.run(models="slow,quick").report["decision"]["fastest"] == "quick"


@pytest.mark.parametrize(
    ("repository", "files"),
    [
        (
            "ggml-org/gpt-oss-20b-GGUF",
            ["gpt-oss-20b-mxfp4.gguf", "eagle3-gpt-oss-20b-Q8_0.gguf", "newhead-gpt-oss-20b-Q4_K_M.gguf"],
        ),
        (
            "x/Model-GGUF",
            ["Model-IQ4_XS.gguf", "Model-imatrix.gguf", "imatrix.gguf", "mtp-Model-Q4_K_M.gguf", "mmproj-Q8_0.gguf"],
        ),
        ("x/gemma-GGUF", ["gemma-UD-Q4_K_XL.gguf", "MTP/gemma-Q8_0-MTP.gguf"]),
        ("x/other-name", ["weights-Q4_K_M-imatrix.gguf", "mtp-w-Q4_K_M.gguf"]),
    ],
)
def test_the_model_is_chosen_from_among_its_companion_files(repository, files):
    assert choose_gguf(repository, files[::-1], None) == files[0]


def test_logins_with_comments_and_under_their_other_names_are_copied(tmp_path, monkeypatch):
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    settings = '// mine\n{"provider": {"url": "http://x//y",}, /* not this */ "theme": "dark"}'
    files = {
        ".config/opencode/opencode.json": settings,
        ".config/opencode/opencode.jsonc": settings,
        ".gemini/gemini-credentials.json": "aa:bb",
    }
    for name, text in files.items():
        (tmp_path / "user" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "user" / name).write_text(text)
    Home(tmp_path, [*BUILT_IN["opencode"].logins, *BUILT_IN["gemini"].logins])
    assert [(tmp_path / "home" / name).read_text() for name in files] == [
        '{"provider": {"url": "http://x//y"}}'
    ] * 2 + ["aa:bb"]


def test_on_windows_a_run_is_cancelled_with_ctrl_break(tmp_path, monkeypatch):
    monkeypatch.setattr(processes.signal, "CTRL_BREAK_EVENT", 1, raising=False)
    monkeypatch.setattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 512, raising=False)
    with mock.patch.object(subprocess, "Popen") as popen:
        processes.interrupt(processes.start_interruptible([sys.executable], tmp_path, None))
    assert popen.call_args.kwargs["creationflags"] == 512
    popen.return_value.send_signal.assert_called_once_with(1)


def test_an_endpoints_limit_is_not_taken_for_a_models_own(project, endpoint):
    company = []

    def behaviour(request):
        if endpoint.in_flight > 12:
            return fails(429, retry_after_ms=50)
        company.extend([endpoint.in_flight] * (request.model == "second"))
        return after(0.1)(request)

    endpoint.behaviour = behaviour
    project.cases(36)
    assert project.run("--llm-concurrency=24", models="first,second,last").code == 0
    assert sum(company) / len(company) > 5
