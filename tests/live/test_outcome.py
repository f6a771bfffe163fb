import pytest

from agenteval import api
from tests.support.repo import CHECKOUT

pytestmark = pytest.mark.live

EXAMPLES = CHECKOUT / "docs/examples"


def test_a_real_model_gives_a_usable_observation(live_model):
    result = api.outcome(
        EXAMPLES / "acceptance/coupons/spec.md",
        diff=EXAMPLES / "outcome/coupons.diff",
        test_output=EXAMPLES / "outcome/tests.txt",
        judge=live_model,
        max_tokens=1500,
        timeout=900,
    )
    (case,) = result.cases
    assert case.status != "error", case.message
    assert case.rationale and result.usage.output_tokens > 0
