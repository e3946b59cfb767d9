"""HTTP to one endpoint, through the openai SDK's client. Retrying is the dispatcher's job."""

import asyncio
import contextlib
import functools
import importlib.metadata
import json
import os
import urllib.request
from collections.abc import AsyncIterator, Iterator, Mapping
from typing import Any
from urllib.parse import quote, urlsplit

import aiohttp
import httpx2
import openai

from pytest_llmbench.records.completion import Answer
from pytest_llmbench.records.request import Passed
from pytest_llmbench.records.services import service_at
from pytest_llmbench.records.settings import EMBEDDED, Provider
from pytest_llmbench.sources.http.complaint import Complaint
from pytest_llmbench.sources.http.failures import WORKSPACE, Rejection
from pytest_llmbench.sources.http.wires import Wire
from pytest_llmbench.sources.http.wires.reader import Reader
from pytest_llmbench.sources.source import Cause, Clock, Failure, Scope

_FIRST_CONTACT_S = 3
_LOOKUP_S = 1.5
_TIMEOUTS = {"timeout": httpx2.Timeout(None, connect=30).as_dict()}
_encode = json.JSONEncoder(separators=(",", ":")).encode
_TRANSPORT_ERRORS = (httpx2.HTTPError, aiohttp.ClientError, OSError)
_USER_AGENT = f"pytest-llmbench/{importlib.metadata.version('pytest-llmbench')}"


class _Client(openai.AsyncOpenAI):
    user_agent = _USER_AGENT

    def platform_headers(self) -> dict[str, str]:
        """No endpoint needs to know about this machine, and each header costs time in every request."""
        return {}


class _OnceConnected(httpx2.AsyncByteStream):
    """A request's body. The time to connect is not the model's."""

    def __init__(self, content: bytes, clock: Clock) -> None:
        self._content, self._clock = content, clock

    async def __aiter__(self) -> AsyncIterator[bytes]:
        self._clock.restart()
        yield self._content


class Connection:
    """The headers of the `usual` protocol go with what is looked up."""

    def __init__(self, provider: Provider, key: str, usual: Wire) -> None:
        self._provider, self._key, self._usual = provider, key, usual
        self._proxy, self._service = _proxy_for(provider), service_at(provider.endpoint)
        self._is_instant = provider.is_loopback
        # llama.cpp closes a connection after a stream without saying so, and the next request races with that.
        self._reuses_connections = provider.name != EMBEDDED
        self._http = openai.DefaultAioHttpClient(
            proxy=self._proxy,
            # Plain HTTP has no certificate to check, and loading the trust store takes a while.
            verify=httpx2.create_ssl_context() if self._proxy or provider.endpoint.startswith("https") else False,
            trust_env=False,
            follow_redirects=False,
            limits=httpx2.Limits(max_connections=10_000, keepalive_expiry=4),
        )
        with contextlib.nullcontext() if self._service == "openai" else _without_openai_variables():
            client = _Client(base_url=provider.endpoint, api_key=key or "unused", http_client=self._http)
        given = (self._http.headers, client.default_headers, client.auth_headers)
        self._usual_headers = {k.lower(): v for each in given for k, v in each.items() if isinstance(v, str)}
        self._url = functools.lru_cache(maxsize=16)(httpx2.URL)
        self._headers = functools.lru_cache(maxsize=16)(self._headers_for)

    def _request(
        self, method: str, url: str, wire: Wire, content: bytes, more: Mapping[str, str], clock: Clock | None
    ) -> httpx2.Request:
        """The SDK's own way of building one takes longer than all the rest of a quick request."""
        headers = self._headers(wire, tuple(more.items()), self._reuses_connections)
        build = functools.partial(httpx2.Request, method, self._url(url), headers=headers, extensions=_TIMEOUTS)
        if content and clock and not self._is_instant:
            request = build(stream=_OnceConnected(content, clock))
            request.headers["content-length"] = str(len(content))
        else:
            (request := build(stream=httpx2.ByteStream(content))).read()
        return request

    def _headers_for(self, wire: Wire, more: tuple[tuple[str, str], ...], stays_open: bool) -> httpx2.Headers:
        headers, own = dict(self._usual_headers), wire.headers(self._key)
        # A gateway may look for the key in either header, but Anthropic takes a bearer for a login's token.
        if not self._key or (own and self._service == "anthropic"):
            del headers["authorization"]
        if self._service == "anthropic" and (workspace := os.environ.get("ANTHROPIC_WORKSPACE_ID", "").strip()):
            headers[WORKSPACE] = quote(workspace)
        headers |= {name.lower(): value for name, value in (*own.items(), *more)}
        return httpx2.Headers(headers if stays_open else headers | {"connection": "close"})

    async def knock(self) -> None:
        if self._proxy:
            return
        url = urlsplit(self._provider.endpoint)
        port = url.port or (443 if url.scheme == "https" else 80)
        try:
            async with asyncio.timeout(_FIRST_CONTACT_S):
                _, writer = await asyncio.open_connection(url.hostname, port, happy_eyeballs_delay=0.25)
            writer.close()
        except OSError as error:
            raise Failure(Cause.ERROR, self._unreachable(error), Scope.ENDPOINT) from None

    def _unreachable(self, error: BaseException) -> str:
        why = "no answer" if isinstance(error, TimeoutError) else str(error)
        if "Connect call failed" in why:
            why = "connection refused"
        return f"cannot connect to {self._provider.endpoint} ({why}). Is the server running, and is the endpoint right?"

    async def look_up(self, url: str, body: Mapping[str, Any] | None = None, patience: float = _LOOKUP_S) -> Any:
        """An optional piece of JSON, which may be an error's. None if the server will not give it in time."""
        method, content = ("GET", b"") if body is None else ("POST", _encode(body).encode())
        with contextlib.suppress(ValueError, *_TRANSPORT_ERRORS):
            async with asyncio.timeout(patience):
                response = await self._http.send(self._request(method, url, self._usual, content, {}, None))
            return response.json() if response.is_success or response.status_code == 400 else None
        return None

    async def send(
        self, url: str, wire: Wire, body: Mapping[str, Any], reader: Reader, clock: Clock, passed: Passed | None = None
    ) -> Mapping[str, str]:
        """Feeds the response to the reader, and returns its headers."""
        response = None
        given = passed.body if passed and not passed.api else body
        method, headers = (passed.method, passed.headers) if passed else ("POST", {})
        content = b"" if method == "GET" else given if isinstance(given, bytes) else _encode(given).encode()
        try:
            response = await self._http.send(self._request(method, url, wire, content, headers, clock), stream=True)
            if not response.is_success:
                raise await _rejection(response, url, body, is_passed_on=bool(passed))
            async for data in response.aiter_bytes():
                reader.feed(data)
        except asyncio.CancelledError:
            # The clock ran out while a whole reply's connection was being held open.
            if not reader.is_whole:
                raise
        except _TRANSPORT_ERRORS as error:
            if not reader.is_whole:
                raise self._transport_failure(error) from None
        finally:
            if response is not None:
                with contextlib.suppress(*_TRANSPORT_ERRORS):
                    await response.aclose()
        return {} if response is None else response.headers

    def _transport_failure(self, error: BaseException) -> Failure:
        causes = [error]
        while causes[-1].__cause__:
            causes.append(causes[-1].__cause__)
        if any(isinstance(cause, aiohttp.ClientConnectorError) for cause in causes):
            return Failure(Cause.TRANSIENT, self._unreachable(causes[-1]), Scope.ENDPOINT)
        self._reuses_connections &= not self._provider.is_nearby  # where a new connection costs nothing
        why = str(causes[-1]) or type(causes[-1]).__name__
        return Failure(Cause.TRANSIENT, f"the connection to {self._provider.endpoint} broke: {why}", billed=True)

    async def close(self) -> None:
        await self._http.aclose()


async def _rejection(response: httpx2.Response, url: str, body: Mapping[str, Any], is_passed_on: bool) -> Rejection:
    content, kind = await response.aread(), response.headers.get("content-type", "text/plain")
    rejection = Rejection(response.status_code, Complaint(response.text, body), response.headers, url)
    rejection.answer = Answer(response.status_code, kind, content.decode("latin-1")) if is_passed_on else None
    return rejection


def _proxy_for(provider: Provider) -> str | None:
    url = urlsplit(provider.endpoint)
    if provider.is_loopback or urllib.request.proxy_bypass(url.netloc):
        return None
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    return proxy if not proxy or "://" in proxy else f"http://{proxy}"


@contextlib.contextmanager
def _without_openai_variables() -> Iterator[None]:
    """The SDK would send what they hold to any endpoint. A user's own function may need them later."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("OPENAI_")}
    try:
        yield
    finally:
        os.environ.update(hidden)
