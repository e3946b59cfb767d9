"""Real models and servers. Set-up downloads them; the tests themselves stay on loopback."""

import pytest


@pytest.fixture(scope="session")
def gguf_file(snapshot):
    from pytest_llmbench.sources.embedded.weights import find_weights

    return find_weights(snapshot)
