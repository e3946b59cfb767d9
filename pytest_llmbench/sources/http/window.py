"""Noticing that a server dropped context to fit its window, and answered all the same."""

import math
import re
from collections.abc import Awaitable, Callable

from pytest_llmbench.records.completion import Completion
from pytest_llmbench.records.prompt import Prompt, is_system, text_of
from pytest_llmbench.records.request import Request

# No tokenizer splits less finely than this, so the count is close to a floor on the true one. Han, kana and hangul
# take two characters to a token at best. In other scripts a vowel sign is no letter to `re`, but is part of its word.
_PIECE = (
    r"[a-zA-Z\xc0-\u024f\u1e00-\u1eff]{1,12}|[0-9]{1,3}|[!-/:-@\[-`{-~]{1,16}"
    r"|[\u3000-\u9fff\uac00-\ud7af]{1,2}|[^\s!-~\u3000-\u9fff\uac00-\ud7af]{1,7}"
)
_SMALLEST_WINDOW = 256
_KEPT_TOKENS = range(-1, 6)
_TEMPLATE_TOKENS = 20
_IMAGE_TOKENS = 2000
_USUAL_BYTES_IN_A_TOKEN = 4
_REMEDY = "For Ollama, raise OLLAMA_CONTEXT_LENGTH"


async def lost_context(
    request: Request,
    completion: Completion,
    window: int | None,
    fits: Callable[[Request], Awaitable[bool | None]] | None,
) -> str | None:
    """Why the reply is no answer to the whole prompt, if it is not. `fits` asks the server, which may not tell."""
    read, prompt = completion.prompt_tokens or 0, request.prompt
    if window is None or fits is None:
        return _by_guess(request, read)
    if (used := read + (completion.completion_tokens or 0)) > window:
        return (
            f"the prompt and the reply took {used:,} tokens or more, and the context window is {window:,}, so the "
            f"server dropped some. {_REMEDY}"
        )
    # Ollama drops whole earlier turns, the oldest first. It cuts a last one to the window, or to half of it.
    turns = [message for message in prompt.messages if not is_system(message)]
    earlier = Prompt(tuple(turns[:-1]))
    is_at_a_cut = any(read - kept in (window, window // 2) for kept in _KEPT_TOKENS)
    if not (read + _most_tokens(earlier) > window or (is_at_a_cut and _most_tokens(prompt) > window)):
        return None
    # An older Ollama says that every prompt fits.
    if (fewest := _fewest_tokens(prompt)) <= window and (is_whole := await fits(request)) is not False:
        usual = len(_text(prompt).encode(errors="replace")) // _USUAL_BYTES_IN_A_TOKEN
        if is_whole or not (0 < read * 1.05 < fewest or (is_at_a_cut and usual > window)):
            return None
    return f"the prompt overflows the context window of {window:,} tokens, and only {read:,} were read. {_REMEDY}"


def _by_guess(request: Request, read: int) -> str | None:
    if read < _SMALLEST_WINDOW - 1 or request.size < 2 * read:
        return None
    is_at_a_window = any(math.log2(read - kept).is_integer() for kept in _KEPT_TOKENS)
    if not is_at_a_window and (read < 1000 or request.size < 5 * read):
        return None
    if (fewest := _fewest_tokens(request.prompt)) < read * (1.05 if is_at_a_window else 1.25):
        return None
    return f"the server read only {read:,} of at least {fewest:,} tokens: its context window is too small. {_REMEDY}"


def _text(prompt: Prompt) -> str:
    return " ".join(f"{text_of(message)} {message.get('tool_calls') or ''}" for message in prompt.messages)


def _fewest_tokens(prompt: Prompt) -> int:
    """One token may be a long run of the same character."""
    return len(re.findall(_PIECE, re.sub(r"(.)\1+", r"\1", " ".join(map(text_of, prompt.messages)))))


def _most_tokens(prompt: Prompt) -> int:
    """A token is at least a byte."""
    text = _text(prompt) + str(prompt.tools or "")
    return (
        len(text.encode(errors="replace"))
        + _TEMPLATE_TOKENS * len(prompt.messages)
        + _IMAGE_TOKENS * len(prompt.images)
    )
