"""What is asked of a model, in no protocol's form, and the key under which its reply is stored."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from pytest_llmbench.errors import Unavailable
from pytest_llmbench.records.completion import Completion
from pytest_llmbench.records.episode import NO_WORLD, EpisodeSpec, Target
from pytest_llmbench.records.prompt import Prompt
from pytest_llmbench.records.record import record
from pytest_llmbench.records.settings import LOGGED, Model

_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode
# No part of the meaning, but stored keys were made with it.
_FIXED = {"stream": True, "stream_options": {"include_usage": True}}


@dataclass(frozen=True, slots=True)
class Passed:
    """An application's own call, which is sent as it is. One for generation has an `api`, and its `body` is data.

    It `needs_a_cap` if the run sets one and the application does not.
    """

    method: str
    path: str
    headers: Mapping[str, str]
    body: Any
    api: str | None = None
    needs_a_cap: bool = False


@record
class Request:
    """`key` covers the endpoint, the model's id, the prompt, the parameters and the repeat, so a reply serves only the
    very same request. `model` names the column that asks. `size` is that of the `text`.

    A request for an `episode` is answered by its outcome. The `prompt` of one that is `passed` only describes it.
    One with a `logged` reply is never sent.
    """

    key: str
    model: str
    model_id: str
    prompt: Prompt
    params: Mapping[str, Any]
    size: int
    episode: EpisodeSpec | None = None
    passed: Passed | None = None
    logged: str | None = None

    @property
    def text(self) -> str:
        """As it is stored."""
        return _text(self.model_id, self.prompt, self.params)

    @classmethod
    def stored(cls, key: str, model: str, text: str) -> Request:
        params = json.loads(text)
        prompt = Prompt(tuple(params.pop("messages")), tuple(params.pop("tools", ())), params.pop("max_tokens", None))
        return cls(key, model, params.pop("model"), prompt, params, len(text))


def build_request(model: Model, prompt: Prompt, repeat: int = 0, episode: EpisodeSpec | None = None) -> Request:
    """Raises Unavailable where the config rules it out, and ValueError or TypeError for what cannot be sent."""
    prompt.check_parts()
    if why := why_ruled_out(model, prompt, episode):
        raise Unavailable(why)
    messages = prompt.with_system(model.system).messages if model.system else prompt.messages
    prompt = Prompt(messages, prompt.tools, prompt.max_tokens or model.max_tokens, prompt.response_format)
    params = {**model.params, "response_format": prompt.response_format} if prompt.response_format else model.params
    text = _text(model.id, prompt, params)
    key = _digest(model.provider.endpoint, repeat, text)
    if model.application:
        episode = replace(episode or EpisodeSpec(), target=column_target(model))
    if episode is None or episode.target is None:
        return Request(key, model.name, model.id, prompt, params, len(text))
    own = _digest(episode.target.name, episode.case, episode.variant, _encode([episode.turns, episode.returns]))[:12]
    return Request(
        f"{key}-{own}",
        model.name,
        model.id,
        prompt,
        params,
        len(text),
        replace(episode, repeat=repeat, is_direct=model.provider.is_callable),
    )


def logged_request(prompt: Prompt, reply: str) -> Request:
    request = build_request(LOGGED, prompt)
    return replace(request, key=_digest(request.key, reply), logged=reply)


def stored_key(request: Request, reply: Completion) -> str:
    if reply.episode:
        return reply.episode.key
    return former_key(request) or request.key


def former_key(request: Request) -> str | None:
    """Up to store format 2, a column's function had its reply under the key of the plain request."""
    return request.key.partition("-")[0] if request.episode and request.episode.is_direct else None


def column_target(model: Model) -> Target:
    return Target("function", str(model.application), concurrency=model.concurrency)


def call_in_episode(model: Model, prompt: Prompt, params: Mapping[str, Any], meaning: str, size: int) -> Request:
    """`meaning` is all that tells it from another call to this endpoint."""
    return Request(_digest(model.provider.endpoint, "call", meaning), model.name, model.id, prompt, params, size)


def _digest(*parts: object) -> str:
    return hashlib.sha256("\n".join(map(str, parts)).encode(errors="backslashreplace")).hexdigest()[:32]


def why_ruled_out(model: Model, prompt: Prompt, episode: EpisodeSpec | None = None) -> str | None:
    target = episode and episode.target
    if model.application and target and target != NO_WORLD:
        return f"{model.name} is an application itself, and cannot run another, or a world"
    has_world = target and target.kind == "world" and target != NO_WORLD
    if (prompt.tools or has_world) and not model.tools:
        return f"{model.name} takes no tools"
    if not model.images and prompt.images:
        return f"{model.name} takes no images"
    return None


def _text(model_id: str, prompt: Prompt, params: Mapping[str, Any]) -> str:
    fields: dict[str, Any] = {
        "model": model_id,
        "messages": prompt.messages,
        "tools": prompt.tools or None,
        "temperature": 0,
    }
    fields |= {"max_tokens": prompt.max_tokens, **_FIXED, **dict(sorted(params.items()))}
    return _encode({name: value for name, value in fields.items() if value is not None})
