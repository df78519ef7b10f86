"""The sample participant beside the outline, and previews."""

import csv
import io

import pytest
from django.core.management import call_command
from django.urls import reverse
from selectolax.lexbor import LexborHTMLParser

from students.counting import counted_sessions
from students.models import Session
from studies.design import files, lifecycle
from studies.models import Study
from studies.pages import sample
from tests.outline.tabs import button, draft, part_at
from tests.studies.helpers import answer_cards

pytestmark = pytest.mark.django_db
DESIGN = """
[[conditions]]
name = "short"
values = { again = false }

[[conditions]]
name = "long"
values = { again = true }

[[within]]
name = "half"
levels = ["x", "y"]
assign = "latin"

[[visits]]
name = "one"
blocks = [{ name = "ask", trial = "ask", items = { half = "x" }, sample = 8 }]

[[visits]]
name = "two"
when = "{again}"
after_days = 2
[[visits.blocks]]
name = "cycle"
rounds = 3
blocks = [
  { name = "redo", trial = "ask", past = "missed", past_in = "one" },
  { name = "look", trial = "read", past = "missed", past_in = "cycle.redo" },
]
"""
WHO = {"condition": "long", "cell": "1", "right": "50"}
LOOK = "visits/two/blocks/cycle/blocks/look"


@pytest.fixture
def study(staff):
    return draft(staff, DESIGN)


@pytest.fixture
def printed(study, tmp_path):
    """The rows that `study trials` has for the same person."""
    (file := tmp_path / "design.toml").write_text(files.to_toml(study.design), "utf-8")
    call_command(
        "study", "trials", file, "--participants", "4", "--right", "0.5", stdout=(out := io.StringIO())
    )
    rows = csv.DictReader(io.StringIO(out.getvalue()))
    return [row for row in rows if (row["condition"], row["cell"]) == ("long", "2")]


def test_the_page_lists_the_cards_that_the_command_prints(staff_client, study, printed):
    reply = staff_client.get(reverse("studies:sample", args=[study.pk]), WHO | {"visit": "two"})
    page = LexborHTMLParser(reply.text)
    listed = [each.text() for each in page.css(".sample-cards td:nth-child(2)")]
    assert listed == [row["prompt"] for row in printed if row["visit"] == "two"] != []
    assert "day 2" in page.css(".timeline li")[1].text() and "participant 4 of" in reply.text


def test_a_long_design_is_sampled_in_part_unless_more_is_asked(staff_client, study, monkeypatch):
    monkeypatch.setattr(sample, "USUALLY_SAMPLED", 3)
    address = reverse("studies:sample", args=[study.pk])
    assert "1 later visit is left out" in staff_client.get(address, WHO).text
    assert "left out" not in staff_client.get(address, WHO | {"all": "on"}).text


def test_a_preview_has_the_sample_participants_past_and_leads_back(staff_client, study, printed):
    assert "back to the outline" in button(staff_client, study, LOOK, "Preview")(**WHO).text
    answer_cards(session := Session.objects.get())
    expected = [row["prompt"] for row in printed if (row["block"], row["round"]) == ("cycle.look", "1")]
    assert list(session.events.order_by("sequence").values_list("prompt", flat=True)) == expected != []
    assert staff_client.get(session.get_absolute_url()).url.endswith(f"#part-{part_at(study, LOOK).id}")
    assert not counted_sessions(Session.objects.all()) and not study.participants.exists()
    call_command("log", "export", "--study", study.name, stdout=(out := io.StringIO()))
    assert expected[0] not in out.getvalue()
    lifecycle.delete_study(study)
    assert not Study.objects.exists() and not Session.objects.exists()


def test_a_preview_finds_a_condition_that_has_the_visit_or_says_why_not(staff_client, study):
    assert "nothing to preview" in button(staff_client, study, LOOK, "Preview")(right="100").text
    button(staff_client, study, "visits/two", "Preview")(condition="short", right="0")
    assert Session.objects.get().condition == "long"
