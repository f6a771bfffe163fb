"""Real models. These tests prove the plumbing; models this small say nothing about judgment."""

import os

import pytest

from tests.support.tools import sandbox, trial  # noqa: F401

# Read before the suite clears such variables.
_MODEL = os.environ.get("LIVE_MODEL", "local:HuggingFaceTB/SmolLM2-135M-Instruct")
_SERVER = os.environ.get("LIVE_SERVER")


@pytest.fixture
def live_model():
    """An open model that runs in process."""
    return _MODEL


@pytest.fixture(params=["anthropic", "openai"])
def served_model(request, monkeypatch):
    """A model behind a llama.cpp server of yours, through each SDK: set LIVE_SERVER and LIVE_SERVED_MODEL."""
    if not _SERVER:
        pytest.skip("set LIVE_SERVER to the address of a llama.cpp server")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", _SERVER)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "unused")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{_SERVER}/v1")
    return f"{request.param}:{os.environ.get('LIVE_SERVED_MODEL', 'smollm2-360m')}"
