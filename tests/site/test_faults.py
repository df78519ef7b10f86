"""The short form of `dev.py bench faults`."""

import pytest

from benchmarks.faults import trials
from benchmarks.faults.ledger import Ledger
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
    assert all(outcome[name] for name in ("later_visits", "flips", "undos", "late_repeats"))


@pytest.fixture
def ledger():
    return Ledger()


def test_the_ledger_notices_a_lost_a_changed_a_misplaced_and_a_doubled_answer(ledger):
    kept, lost, changed, misplaced = (ledger.new_answer("m1", "first", "I watch") for _ in range(4))
    ledger.acknowledged |= {kept, lost, changed, misplaced}
    stored = [kept, kept, changed._replace(typed=""), misplaced._replace(visit="second")]
    assert ledger.compare(stored, (), 0) == (4, 3, 1)


@pytest.mark.parametrize(
    ("withdrawn", "undos", "lost_and_doubled"),
    [([1], 1, (0, 0)), ([], 0, (1, 0)), ([0], 1, (1, 1)), ([0, 1], 2, (0, 1)), ([1], 2, (0, 1))],
    ids=["as meant", "lost", "the wrong answer", "the one before too", "stored twice"],
)
def test_the_ledger_follows_an_undo(ledger, withdrawn, undos, lost_and_doubled):
    stored = [ledger.new_answer("m1", "", "good") for _ in range(2)]
    ledger.acknowledged, ledger.undone = set(stored), {stored[1]}
    assert ledger.compare(stored, [stored[each] for each in withdrawn], undos) == (3, *lost_and_doubled)
