"""The hosted services that need no config."""

import functools
from dataclasses import dataclass
from urllib.parse import urlsplit

APIS = ("chat", "responses", "messages")


@dataclass(frozen=True)
class Service:
    """The first of the `variables` that is set holds its key."""

    endpoint: str
    variables: tuple[str, ...]
    api: str = "chat"


SERVICES = {
    "openai": Service("https://api.openai.com/v1", ("OPENAI_API_KEY",), "responses"),
    "anthropic": Service("https://api.anthropic.com/v1", ("ANTHROPIC_API_KEY",), "messages"),
    "google": Service("https://generativelanguage.googleapis.com/v1beta/openai", ("GEMINI_API_KEY", "GOOGLE_API_KEY")),
    "openrouter": Service("https://openrouter.ai/api/v1", ("OPENROUTER_API_KEY",)),
    "groq": Service("https://api.groq.com/openai/v1", ("GROQ_API_KEY",)),
}
_AZURE = (".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com")


@functools.lru_cache(maxsize=64)
def service_at(endpoint: str) -> str | None:
    """Its name. A host below the service's own is one of its regions."""
    url = urlsplit(endpoint)
    names = (
        name for name, own in SERVICES.items() if f".{url.hostname}".endswith(f".{urlsplit(own.endpoint).hostname}")
    )
    return next(names, None) if url.scheme == "https" else None


def is_azure(endpoint: str) -> bool:
    return (urlsplit(endpoint).hostname or "").endswith(_AZURE)
