"""The methods' sentences, and figures."""

import subprocess
import sys

import pytest

from studies.design import files
from studies.reporting import procedure

_FIRST_FIGURES = """
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace as Stub
import django, numpy  # as a server has by then, so that the first thread reaches matplotlib first
django.setup()
from studies.reporting import figures

cell = Stub(scores=[50], label="a", summary=Stub(mean=50, low=None, high=None))
panel = Stub(cells=[cell], portions=[""], people=1, scale=Stub(unit="%", lowest=0, highest=100))
with ThreadPoolExecutor() as pool:
    drawn = [pool.submit(figures.people_figure, panel), pool.submit(figures.curve_figure, [], "Round")]
assert all("<svg" in each.result() for each in drawn)
"""


def visits(template):
    return list(procedure.of_visits(files.template(template)))


def test_what_conditions_share_is_said_once():
    said = visits("feedback")
    assert said.count("The block “study” presented items for study, with 6 s for each, for 2 rounds.") == 1
    none, verdict, _ = (each for each in said if each.startswith("In condition"))
    assert "“none”" in none and "no feedback" in none and "right-or-wrong feedback" in verdict


def test_a_quiz_says_what_it_asks_for():
    assert "typed answers, using items that were kept out of training" in visits("paper")[-1]
    assert "asked for typed synonyms" in visits("synonyms")[-1]


def test_a_preregistration_puts_in_the_protocols_values():
    said = "\n".join(procedure.in_detail(files.template("planner")))
    assert "{" not in said and "trial quiz on the items whose quiz is true" in said


@pytest.mark.slow
def test_a_new_process_draws_two_figures_at_once(monkeypatch):
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "tutor_site.settings")
    subprocess.run([sys.executable, "-c", _FIRST_FIGURES], check=True)
