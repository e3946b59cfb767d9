"""What a case sends. Messages and tools stay as users write them, and each protocol translates from that."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pytest_llmbench.display import clip
from pytest_llmbench.errors import suggest
from pytest_llmbench.records.completion import Call
from pytest_llmbench.records.record import record

Message = Mapping[str, Any]
Tools = tuple[Mapping[str, Any], ...]

STATE = "provider_state"
ROLES = ("system", "developer", "user", "assistant", "tool")


@record
class Prompt:
    messages: tuple[Message, ...] = ()
    tools: Tools = ()
    max_tokens: int | None = None
    response_format: Mapping[str, Any] | None = None

    @property
    def images(self) -> list[str]:
        return [url for message in self.messages for part in _parts(message) if (url := image_in(part))]

    def check_parts(self) -> None:
        for part in (part for message in self.messages for part in _parts(message)):
            if not isinstance(part, Mapping) or not isinstance(part.get("text", ""), str):
                raise ValueError(f"a part of a message needs its text in quotes, not {clip(repr(part), 80)}")

    def with_system(self, system: str) -> Prompt:
        """Put before the prompt's own, in one message, since many chat templates allow only one."""
        messages = self.messages
        if messages and messages[0]["role"] == "system":
            system, messages = f"{system}\n\n{text_of(messages[0])}", messages[1:]
        return replace(self, messages=({"role": "system", "content": system}, *messages))

    def without_system(self) -> Prompt:
        """With what the system says put before the first user message, for a model that has no such role."""
        system = "\n\n".join(text_of(message) for message in self.messages if is_system(message))
        messages = [message for message in self.messages if not is_system(message)]
        first = next((n for n, message in enumerate(messages) if message["role"] == "user"), None)
        if system and first is None:
            messages.insert(0, user_message(system))
        elif system and first is not None:
            old = messages[first]
            parts = [{"type": "text", "text": system}, *parts_of(old)]
            messages[first] = {
                **old,
                "content": f"{system}\n\n{old['content']}" if isinstance(old["content"], str) else parts,
            }
        return replace(self, messages=tuple(messages))

    def without_state(self) -> Prompt:
        return replace(self, messages=tuple({k: each[k] for k in each if k != STATE} for each in self.messages))

    def after(self, text: str, calls: Sequence[Call], state: Mapping[str, Any] | None = None) -> Prompt:
        """With the model's own turn, and the `state` of its completion."""
        made = [
            {
                "id": call.id or f"call_{number}",
                "type": "function",
                "function": {"name": call.name, "arguments": call.arguments or "{}"},
            }
            for number, call in enumerate(calls)
        ]
        more = {name: value for name, value in (("tool_calls", made), (STATE, state)) if value}
        return self.followed_by({"role": "assistant", "content": text, **more})

    def followed_by(self, *messages: Message) -> Prompt:
        return replace(self, messages=(*self.messages, *messages))


def is_system(message: Message) -> bool:
    return message["role"] in ("system", "developer")


def image_in(part: Mapping[str, Any]) -> str | None:
    """The URL of a part that is an image."""
    image = part.get("image_url") if part.get("type") == "image_url" else None
    return image and str(image.get("url") if isinstance(image, Mapping) else image)


def parts_of(message: Message) -> list[Any]:
    """Plain text is one part, or none if it is empty."""
    content = message.get("content")
    return [{"type": "text", "text": content}] if content and isinstance(content, str) else _parts(message)


def _parts(message: Message) -> list[Any]:
    content = message.get("content")
    return content if isinstance(content, list) else []


def text_of(message: Message) -> str:
    content = message.get("content")
    return content if isinstance(content, str) else "\n".join(map(_text_of_part, _parts(message)))


def _text_of_part(part: Any) -> str:
    return str(part.get("text", "[image]") if isinstance(part, Mapping) else part)


def transcript(messages: Sequence[Message]) -> str:
    if len(messages) == 1:
        return text_of(messages[0])
    return "\n".join(
        f"[{message['role']}] {text_of(message) or json.dumps(message.get('tool_calls'))}" for message in messages
    )


def user_message(text: str, images: Sequence[str] = ()) -> Message:
    if not isinstance(text, str) or not text.strip():
        raise ValueError(f"the prompt must be text that is not empty, not {text!r}")
    if not images:
        return {"role": "user", "content": str(text)}
    pictures = [{"type": "image_url", "image_url": {"url": url}} for url in images]
    return {"role": "user", "content": [{"type": "text", "text": str(text)}, *pictures]}


def build_prompt(
    text: str | None,
    system: str | None = None,
    messages: Sequence[Message] = (),
    tools: Sequence[Mapping[str, Any]] = (),
    images: Sequence[str] = (),
    max_tokens: int | None = None,
) -> Prompt:
    """`text` follows the `messages`. Raises ValueError for what no endpoint would take."""
    for message in messages:
        if not isinstance(message, Mapping) or message.get("role") not in ROLES:
            role = message.get("role") if isinstance(message, Mapping) else message
            raise ValueError(f"a message needs a role, not {role!r}{suggest(str(role), ROLES)}")
    if text is not None:
        messages = [*messages, user_message(text, images)]
    elif images and messages:
        messages = [*messages[:-1], {**messages[-1], **user_message(text_of(messages[-1]), images)}]
    prompt = Prompt(tuple(messages), tuple(map(tool_definition, tools)), max_tokens)
    return prompt.with_system(system) if system else prompt


def tool_definition(tool: Mapping[str, Any]) -> Mapping[str, Any]:
    """The API's own form, or only its inner `function` part."""
    function = tool.get("function", tool) if isinstance(tool, Mapping) else None
    if not isinstance(function, Mapping) or not isinstance(function.get("name"), str):
        raise ValueError("a tool needs a name, and usually a description and parameters")
    returns = {"returns": tool["returns"]} if "returns" in tool else {}
    return {"type": "function", "function": {"parameters": {"type": "object", "properties": {}}, **function, **returns}}


def parameters_of(tools: Iterable[Mapping[str, Any]]) -> dict[str, tuple[str, ...]]:
    """By the tool's name. There are none where its schema does not list them all."""
    found = {}
    for function in (tool["function"] for tool in tools):
        schema = function.get("parameters") or function.get("input_schema")
        listed = (
            schema.get("properties") if isinstance(schema, Mapping) and not schema.get("additionalProperties") else ()
        )
        found[str(function["name"])] = tuple(map(str, listed)) if isinstance(listed, Mapping) else ()
    return found
