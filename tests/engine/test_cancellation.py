import pytest

from agenteval.engine.cancellation import Cancellation
from agenteval.engine.runner import Interrupted
from tests.support.server import HANG
from tests.support.suite import many, run_scoring


def test_another_thread_stops_the_calls_and_what_finished_is_kept(server):
    cancellation = Cancellation()
    server.script(lambda call: call.scores(), lambda call: (cancellation.cancel(), HANG)[1])
    with cancellation.applied(), pytest.raises(Interrupted) as stopped:
        run_scoring(many(9), jobs=1)
    assert [case.status for case in stopped.value.result.cases] == ["pass"] + ["error"] * 8
    assert len(server.calls) == 2


def test_a_run_that_is_cancelled_before_it_starts_makes_no_call(server):
    (cancellation := Cancellation()).cancel()
    with cancellation.applied(), pytest.raises(Interrupted):
        run_scoring()
    assert server.calls == []
