"""The services that need no config, replayed on loopback under their own names."""

import random
import ssl
from urllib.parse import urlsplit

import pytest
import trustme
from endpoint import fails, says
from genai_prices import Usage, calc_price
from genai_prices.data_snapshot import get_snapshot
from protocols import Said

from pytest_llmbench.config.prices import listed_price
from pytest_llmbench.records.services import SERVICES
from pytest_llmbench.records.settings import Model, Provider

MODELS = "openai:gpt-4o-mini,anthropic:claude-haiku-4-5,google:gemini-2.5-flash,openrouter:openai/gpt-4o-mini,groq:openai/gpt-oss-20b"


def standing_in(endpoint, hosts, folder, connecting_s=0):
    """The variables that make a run take the endpoint for these hosts."""
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(*hosts).configure_cert(context)
    authority.cert_pem.write_to_path(trusted := folder / "authority.pem")
    return {"HTTPS_PROXY": endpoint.https_proxy(context, connecting_s), "SSL_CERT_FILE": str(trusted)}


@pytest.fixture
def hosted(project, endpoint):
    project.env |= standing_in(
        endpoint, [urlsplit(each.endpoint).hostname for each in SERVICES.values()], project.folder
    )
    project.env |= {service.variables[0]: f"key-of-{name}-0123456789" for name, service in SERVICES.items()}
    project.cases(2)
    return project


def test_five_services_with_no_config(hosted, endpoint):
    endpoint.behaviour = lambda request: Said("ok", prompt=1000, cached=800, completion=10)
    hosted.env |= {"LLMBENCH_API_KEY": "key-of-the-default-0123456789", "OPENAI_BASE_URL": hosted.url}
    ran = hosted.run("--llm-budget=1", models=MODELS)
    assert ran.code == 0, ran.out
    seen = {
        (
            r.headers["Host"] + r.path,
            r.model,
            *(value.removesuffix("-0123456789") for value in r.headers.values() if "key-of" in value),
        )
        for r in endpoint.requests
    }
    assert seen == {
        ("api.openai.com/v1/responses", "gpt-4o-mini", "Bearer key-of-openai"),
        ("api.anthropic.com/v1/messages", "claude-haiku-4-5", "key-of-anthropic"),
        (
            "generativelanguage.googleapis.com/v1beta/openai/chat/completions",
            "gemini-2.5-flash",
            "Bearer key-of-google",
        ),
        ("openrouter.ai/api/v1/chat/completions", "openai/gpt-4o-mini", "Bearer key-of-openrouter"),
        ("api.groq.com/openai/v1/chat/completions", "openai/gpt-oss-20b", "Bearer key-of-groq"),
    }
    costs = {model["model"]: model["cost"] for model in ran.report["models"]}
    usage = Usage(input_tokens=1000, cache_read_tokens=800, output_tokens=10)
    for name, cost in costs.items():
        service, _, model = name.partition(":")
        assert cost == pytest.approx(2 * float(calc_price(usage, model, provider_id=service).total_price))
    assert "is from genai-prices 0.4" in ran.out and "a table of 202" in ran.out


def test_a_reported_cost_wins_over_a_configured_price_and_that_over_the_table(hosted, endpoint):
    def behaviour(request):
        response = Said("ok").response(request)
        response.body = response.body.replace(b'"prompt_tokens": 10', b'"cost": 7, "prompt_tokens": 10')
        return response

    endpoint.behaviour = behaviour
    price = "price: {input: 1000, output: 0}"
    hosted.write(
        "llmbench.yaml",
        f"models: [{{name: 'openai:gpt-4o', {price}}}, {{name: b, id: openai/gpt-4o, provider: openrouter, {price}}}]",
    )
    ran = hosted.run(models="all")
    assert [model["cost"] for model in ran.report["models"]] == [
        pytest.approx(0.02),
        14,
    ] and "genai-prices" not in ran.out


def test_the_time_to_connect_is_no_latency(hosted, endpoint):
    hosted.env |= standing_in(endpoint, ["api.groq.com"], hosted.folder, connecting_s=1)
    assert hosted.run(models="groq:a").report["models"][0]["p95_latency_s"] < 1
    assert [request.headers.get("Transfer-Encoding") for request in endpoint.requests] == [None] * 2


def test_a_deployment_on_azure_has_the_price_of_the_model_that_answers(project, endpoint):
    project.env |= standing_in(endpoint, ["mine.openai.azure.com"], project.folder)
    project.url = "https://mine.openai.azure.com/openai/v1"
    endpoint.behaviour = lambda request: says("ok", model="gpt-4o-mini-2024-07-18", prompt=1000, completion=1000)
    project.cases(1)
    ran = project.run(models="gpt-4")
    assert ran.report["models"][0]["cost"] == pytest.approx(0.00075) and "is that of gpt-4o-mini" in ran.out


def test_the_copied_prices_are_the_tables():
    chance, compared = random.Random(1), 0
    for name, service in SERVICES.items():
        for listed in next(each for each in get_snapshot().providers if each.id == name).models:
            if price := listed_price(Model("m", listed.id, Provider(name, service.endpoint))):
                prompt = chance.choice([2000, 200_000, 200_001, 900_000])
                cached, written, reply = (chance.randrange(prompt // 2) for _ in range(3))
                usage = Usage(
                    input_tokens=prompt, cache_read_tokens=cached, cache_write_tokens=written, output_tokens=reply
                )
                theirs = calc_price(usage, listed.id, provider_api_url=service.endpoint).total_price
                assert price.of(prompt, reply, cached, written) == pytest.approx(float(theirs)), listed.id
                compared += 1
    assert (
        compared > 300 and listed_price(Model("m", "deepseek-r1:8b", Provider("p", "https://example.com/v1"))) is None
    )


def test_a_tier_has_its_own_price_or_none():
    def price(**params):
        return listed_price(Model("m", "gpt-5", Provider("p", SERVICES["openai"].endpoint), params=params))

    assert price(service_tier="flex").input < price(service_tier="auto").input == price().input
    assert price(service_tier="faster-than-any") is None


def test_a_list_estimates_the_cost_without_a_key(project):
    project.cases(100)
    ran = project.pytest("--llm-list", "--llm-models=openai:gpt-4o-mini,openai:nothing-like-it,local-one")
    assert "openai:gpt-4o-mini: about $0.018" in ran.text and "($0.96" in ran.text
    assert "openai:nothing-like-it: unknown" in ran.text and "local-one: about $0" in ran.text


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("", "the variable ANTHROPIC_API_KEY is not set"),
        ("providers: {anthropic: {api: mesages}}", "llmbench.yaml:1: unknown api 'mesages'; did you mean 'messages'?"),
    ],
)
def test_one_providers_mistake_is_said_once_and_the_others_go_on(hosted, endpoint, config, message):
    del hosted.env["ANTHROPIC_API_KEY"]
    hosted.write("llmbench.yaml", config)
    ran = hosted.run(models="anthropic:a,anthropic:b,openai:c")
    assert ran.code == 1 and ran.out.count(message) == 1 and [m["passed"] for m in ran.report["models"]] == [0, 0, 2]
    alone = hosted.run(models="anthropic:a")
    assert alone.code == 4 and message in alone.out and len(endpoint.requests) == 2


def test_a_services_key_does_not_follow_its_name_to_another_host(hosted, endpoint):
    hosted.write(
        "llmbench.yaml", f"providers: {{openai: {{endpoint: '{hosted.url}'}}, mine: {{endpoint: '{hosted.url}'}}}}"
    )
    assert hosted.run(models="openai:a,mine:b:8b,qwen3:8b").code == 0
    assert {request.model for request in endpoint.requests} == {"a", "b:8b", "qwen3:8b"}
    assert "key-of" not in str([request.headers for request in endpoint.requests])


def test_what_only_chat_completions_has_is_asked_there(hosted, endpoint):
    refusal = "The requested model 'search' is not supported with the Responses API."
    endpoint.behaviour = lambda r: fails(400, refusal) if (r.model, r.api) == ("search", "responses") else "ok"
    hosted.write("llmbench.yaml", "models: [{name: 'openai:seeded', params: {seed: 1}}, 'openai:search']")
    ran = hosted.run("--llm-concurrency=1", models="all")
    assert ran.code == 0 and [request.api for request in endpoint.requests].count("chat") == 4
    assert "openai:search is asked through /chat/completions" in ran.out


def test_an_azure_url_with_a_version_points_to_the_one_without(project):
    project.url = "https://mine.openai.azure.com/openai/deployments/d/chat/completions?api-version=2024-10-21"
    project.cases(1)
    assert "/openai/v1, which takes no api-version" in project.pytest("--llm-list", *project.live_options()[:2]).text
