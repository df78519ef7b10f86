import io

import pytest
from django.core.management import call_command

from benchmarks.fit.data import simulate, write_log
from cards.bundled import bundled_deck
from cards.errors import InputError


def test_a_log_in_another_encoding_is_read_once_that_is_named(tmp_path):
    path = write_log(tmp_path / "log.csv", simulate(bundled_deck("verbs"), 1, cards=4))
    path.write_text(path.read_text(encoding="utf-8"), encoding="utf-16-le")
    fit = "pkt", "fit", path, "--deck", "verbs", "--out", tmp_path / "model"
    with pytest.raises(InputError, match="name its encoding"):
        call_command(*fit)
    call_command(*fit, "--encoding", "utf-16-le", stdout=(out := io.StringIO()))
    assert "Fitted personal" in out.getvalue()
