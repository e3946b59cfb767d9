import json
import re
import shutil
import signal
import subprocess
import urllib.error
import urllib.request
from dataclasses import dataclass
from pathlib import Path

import pytest


@dataclass
class Dashboard:
    url: str
    announced: str
    process: subprocess.Popen

    def raw(self, method, path, body=None, **headers):
        data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
        named = {"Content-Type": "application/json"} | {
            name.replace("_", "-"): value for name, value in headers.items()
        }
        request = urllib.request.Request(self.url + path, data, named, method=method)
        try:
            response = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            return response.status, response.read().decode()

    def call(self, method, path, body=None):
        status, text = self.raw(method, f"/api{path}", body)
        return status, json.loads(text)

    def get(self, path):
        status, answer = self.call("GET", path)
        assert status == 200, answer
        return answer


@pytest.fixture
def serve(project, endpoint):
    config = f"# Our models\nendpoint: {endpoint.url}\napi_key: secret-key-0123456789\nmodels:\n- a  # the old one\n- name: b\n"
    project.write("llmbench.yaml", config)
    processes = []

    def start(*options):
        command = [Path(project.python).with_name("llmbench"), "serve", "--port=0", *options]
        process = project.start(command=command)
        processes.append(process)
        announced = process.stdout.readline().split()[-1]
        return Dashboard(f"http://127.0.0.1:{announced.split(':')[2].split('/')[0]}", announced, process)

    yield start
    for process in processes:
        process.send_signal(signal.SIGINT)
        assert project.finish(process).code == 0


@pytest.fixture
def dashboard(serve):
    return serve()


@pytest.fixture
def page(missing):
    """Any error in the browser's console fails the test, but for a refused request, which it also logs."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or missing("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        )
        page, errors = browser.new_page(), []
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        yield page
        browser.close()
    assert [error for error in errors if not re.search("status of 4(22|09)|ERR_CONNECTION", error)] == []
