"""An OpenAI-compatible server on loopback, whose behaviour each test or benchmark scripts."""

import asyncio
import contextlib
import inspect
import json
import threading
import time
from dataclasses import dataclass

from aiohttp import web
from protocols import Said


@dataclass
class Received:
    body: dict
    headers: dict
    at: float
    attempt: int
    """How many times this model had been sent this prompt before."""
    path: str = ""

    @property
    def model(self):
        return self.body["model"]

    @property
    def prompt(self):
        last = (self.body.get("messages") or self.body["input"])[-1]
        content = last.get("content", last.get("output"))
        while not isinstance(content, str):
            content = content[0].get("text") or content[0]["content"]
        return content

    @property
    def api(self):
        return self.path.rpartition("/")[2].replace("completions", "chat")

    @property
    def cap(self):
        return next(
            filter(None, map(self.body.get, ["max_tokens", "max_completion_tokens", "max_output_tokens"])), None
        )


@dataclass
class Stream:
    """Events to send: a dict as JSON, bytes as they are, a number as a pause, and None to cut the connection."""

    events: object


DONE = b"data: [DONE]\n\n"


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def usage(prompt=10, completion=5, **more):
    return {"choices": [], "usage": {"prompt_tokens": prompt, "completion_tokens": completion, **more}}


def says(text, finish="stop", model=None, **counts):
    return Stream([delta(content=text) | {"model": model}, delta(finish), usage(**counts), DONE])


def fails(status, body="it broke", **headers):
    text = json.dumps({"error": {"message": body}} if isinstance(body, str) else body)
    named = {name.replace("_", "-"): str(value) for name, value in headers.items()}
    return web.Response(status=status, text=text, content_type="application/json", headers=named)


class Endpoint:
    """`behaviour` takes a Received, may be async, and returns text, a Said, a Stream or a web.Response."""

    def __init__(self, behaviour=lambda request: "ok"):
        self.behaviour = behaviour
        self.pages = {}
        """JSON for other paths than the chat's, or a function of the body that gives it."""
        self.requests = []
        self.in_flight = self.peak = 0
        self._attempts = {}
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._runner = self._call(self._start())
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._call(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @property
    def prompts(self):
        return [request.prompt for request in self.requests]

    def https_proxy(self, context, connecting_s=0):
        """The URL of a proxy that sends all HTTPS here, and connects to nothing else."""

        async def tunnel(reader, writer):
            await reader.readuntil(b"\r\n\r\n")
            await asyncio.sleep(connecting_s)
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
            back, onward = await asyncio.open_connection(*self._runner.addresses[-1])
            await asyncio.gather(_pass_on(reader, onward), _pass_on(back, writer))

        self._call(web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=context).start())
        port = self._call(asyncio.start_server(tunnel, "127.0.0.1", 0)).sockets[0].getsockname()[1]
        return f"http://127.0.0.1:{port}"

    def _call(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _start(self):
        app = web.Application(client_max_size=2**28)
        app.router.add_post("/{start:.*v1.*}/{api:chat/completions|responses|messages}", self._chat)
        app.router.add_route("*", "/{path:.*}", self._page)
        runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1, access_log=None)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
        return runner

    async def _page(self, request):
        if request.path not in self.pages:
            raise web.HTTPNotFound
        page = self.pages[request.path]
        return web.json_response(await page(await request.json()) if callable(page) else page)

    async def _chat(self, request):
        body = await request.json()
        received = Received(body, dict(request.headers), time.monotonic(), 0, request.path)
        key = received.model, received.prompt
        received.attempt = self._attempts[key] = self._attempts.get(key, -1) + 1
        self.requests.append(received)
        self.in_flight += 1
        self.peak = max(self.peak, self.in_flight)
        try:
            answer = self.behaviour(received)
            answer = await answer if inspect.isawaitable(answer) else answer
            if isinstance(answer, str) and received.api != "chat":
                answer = Said(answer)
            if isinstance(answer, Said):
                return answer.response(received)
            if isinstance(answer, str) and not body.get("stream"):
                choice = {"index": 0, "message": {"role": "assistant", "content": answer}, "finish_reason": "stop"}
                head = {"id": "reply", "object": "chat.completion", "created": 0, "model": received.model}
                return web.json_response(head | usage(total_tokens=15) | {"choices": [choice]})
            if isinstance(answer, str):
                whole = b"".join(map(_encoded, says(answer, model=received.model).events))
                return web.Response(body=whole, content_type="text/event-stream")
            return await _stream(request, answer) if isinstance(answer, Stream) else answer
        finally:
            self.in_flight -= 1


async def _pass_on(reader, writer):
    with contextlib.closing(writer), contextlib.suppress(ConnectionError):
        while data := await reader.read(2**16):
            writer.write(data)


def _encoded(event):
    return event if isinstance(event, bytes) else f"data: {json.dumps(event)}\n\n".encode()


async def _stream(request, stream):
    response = web.StreamResponse(headers={"content-type": "text/event-stream"})
    await response.prepare(request)
    try:
        for event in stream.events:
            if event is None:
                request.transport.abort()
            elif isinstance(event, int | float):
                await asyncio.sleep(event)
            else:
                await response.write(_encoded(event))
    except ConnectionError:
        pass
    return response


def after(seconds, answer="ok"):
    async def behaviour(request):
        await asyncio.sleep(seconds)
        return answer(request) if callable(answer) else answer

    return behaviour
