import pytest

from models_pkt.personal import starter
from models_pkt.recall.model import Recall
from tests.pkt.logs import DECK, row

RIGHT, WRONG = row("TP", "ti kantas", "you sing"), row("TP", "ti kantas", "I sing")


@pytest.mark.parametrize(
    ("rows", "times"),
    [
        ([WRONG] * 4, [4]),
        ([WRONG, RIGHT], []),
        ([WRONG, RIGHT, RIGHT, WRONG, RIGHT], [2]),
        ([*[WRONG] * 9, *[RIGHT] * 3], []),
        ([WRONG, WRONG._replace(attempt=2), RIGHT._replace(attempt=3)], [1]),
        ([WRONG._replace(response=""), WRONG._replace(response="no such phrase")], []),
    ],
)
def test_a_mix_up_stands_until_it_is_got_over(rows, times):
    recall = starter(DECK).learner(rows).recall
    for state in recall, Recall.from_arrays(recall.model, recall.as_arrays()):
        assert [mix_up.times for mix_up in state.mix_ups.unresolved()] == times
