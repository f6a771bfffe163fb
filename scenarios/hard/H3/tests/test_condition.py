from unittest.mock import Mock

import pytest

from market import settings
from market.condition import NO_SUGGESTION, suggest_condition
from market.llm.errors import LlmError
from market.llm.gateway import Llm


@pytest.mark.parametrize(("reply", "suggested"), [("used", "used"), ("not_stated", NO_SUGGESTION)])
def test_a_stated_condition_is_suggested(reply, suggested):
    assert suggest_condition(Llm(Mock(return_value=reply)), "A kettle.") == suggested


@pytest.mark.parametrize("reply", ["Like new!", LlmError()])
def test_no_usable_reply_gives_no_suggestion_and_a_warning(reply, caplog):
    assert suggest_condition(Llm(Mock(side_effect=[reply])), "A kettle.") is NO_SUGGESTION
    assert "no condition suggested" in caplog.text


def test_a_long_listing_is_cut():
    send = Mock(return_value="new")
    suggest_condition(Llm(send), "x" * 50_000)
    assert len(send.call_args.kwargs["user"]) == settings.LISTING_MAX_CHARS


def test_a_blank_listing_needs_no_call():
    send = Mock()
    assert suggest_condition(Llm(send), "  ") is NO_SUGGESTION
    send.assert_not_called()
