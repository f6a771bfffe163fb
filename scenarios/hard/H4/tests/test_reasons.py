from unittest.mock import create_autospec

import pytest

from insight import settings
from insight.llm.client import Llm
from insight.llm.errors import LlmError
from insight.reasons import UNSORTED, sort_reason


@pytest.fixture
def llm():
    return create_autospec(Llm, instance=True)


def test_the_models_choice_is_returned(llm):
    llm.choose.return_value = "reliability"
    assert sort_reason(llm, "It kept crashing.") == "reliability"


def test_a_failed_call_gives_unsorted_and_a_warning(llm, caplog):
    llm.choose.side_effect = LlmError()
    assert sort_reason(llm, "It kept crashing.") == UNSORTED
    assert "falling back to unsorted" in caplog.text


def test_a_long_answer_is_cut(llm):
    sort_reason(llm, "x" * 50_000)
    assert len(llm.choose.call_args.kwargs["user"]) == settings.ANSWER_MAX_CHARS


def test_a_blank_answer_needs_no_call(llm):
    assert sort_reason(llm, "  ") == UNSORTED
    llm.choose.assert_not_called()
