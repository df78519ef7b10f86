"""The short form of `dev.py bench faults`."""

import pytest

from benchmarks.faults import trials
from benchmarks.faults.ledger import Answer, Ledger
from benchmarks.servers import NotInstalled


@pytest.mark.parametrize("trial", [trials.on_postgres, trials.on_sqlite])
@pytest.mark.slow
def test_nothing_is_lost_or_doubled_while_servers_are_killed(trial):
    try:
        outcome = trial(answers=800, pause=0.2)
    except NotInstalled as missing:
        pytest.skip(str(missing))
    assert outcome["acknowledged"] >= 800
    assert (outcome["lost"], outcome["duplicated"]) == (0, 0)
    assert outcome["sessions_finished"] == outcome["sessions"]
    assert outcome["jobs_done"] == outcome["jobs"] > 0
    assert outcome["replies_dropped"] and outcome["killed_web"]


def test_the_ledger_notices_a_lost_a_changed_and_a_doubled_answer():
    ledger = Ledger()
    kept, lost, changed = (ledger.new_answer("m1", "I watch") for _ in range(3))
    ledger.acknowledged |= {kept, lost, changed}
    assert ledger.compare([kept, kept, Answer("m1", changed.serial, "")]) == (3, 2, 1)
