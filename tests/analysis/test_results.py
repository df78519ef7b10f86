"""The Results tab and all that agrees with it."""

import csv
import io
import json
import shutil
import subprocess
import sys
import zipfile
from xml.etree import ElementTree

import pytest
from django.core.management import call_command
from django.urls import reverse
from selectolax.lexbor import LexborHTMLParser

from cards.errors import InputError
from jobs.running import run_pending
from students.models import Event
from studies import payments
from studies.design import files, lifecycle
from studies.enrolment import withdrawal
from studies.exports.tables.trials import trial_rows
from studies.models import Leniency, Participant, Study
from studies.monitor import exclusion
from studies.reporting import writing
from studies.results import rescoring
from studies.results.curves import StudyCurves
from studies.results.report import StudyReport
from synonyms import scores
from tests.analysis.crossed import ODD, crossed_study, play
from tests.api.conftest import Api
from tests.outline.tabs import open_tab, stored
from tests.studies.helpers import SHORT, condition, enrol, finish, make_study, take_part

TWO = [condition(name, protocol=SHORT | {"cards": 0, "quiz": True, "quiz_trained": 0}) for name in "ab"]
PLANNED = {"contrasts": {"gain": "b - a"}}
needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="needs r-base-core and r-cran-lme4")


def printed(study, *flags):
    call_command("study", "results", study.name, *flags, stdout=(out := io.StringIO()))
    return json.loads(out.getvalue()) if "--json" in flags else out.getvalue()


def scoring(study, **rights):
    """People who get so many of the seven quiz answers right."""
    people = []
    for name, right in ((name, right) for name, own in rights.items() for right in own):
        person = enrol(study, f"p{Participant.objects.count()}")
        Participant.objects.filter(pk=person.pk).update(condition=name)
        people.append(finish(Participant.objects.get(pk=person.pk), right=right))
    return people


def run_scripts(client, study, tmp_path, expected):
    """Each script's results, once they are found to be those `expected`."""
    reply = client.get("/exports/download/", {"study": study.name, "format": "psych-ds"})
    zipfile.ZipFile(io.BytesIO(b"".join(reply.streaming_content))).extractall(tmp_path / "data set")
    reply.close()
    folder = tmp_path / "data set" / "analysis"
    for program, script, written in (("Rscript", "R", "r"), (sys.executable, "py", "python")):
        done = subprocess.run([program, folder / f"analysis.{script}"], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        with (folder / f"results-{written}.csv").open(encoding="utf-8") as file:
            found = {(row["name"], row["version"]): row for row in csv.DictReader(file)}
        assert found.keys() == expected.keys()
        for key, row in found.items():
            for name in ("people", "estimate", "low", "high", "effect_size", "t", "df", "p"):
                own = float(row[name]) if row[name] else None
                assert own == pytest.approx(expected[key][name], abs=1e-8), (written, key, name)
        yield found


def address(view, study, *more):
    return reverse(f"reporting:{view}", args=[study.pk, *more])


def test_with_no_plan_each_condition_is_compared_with_the_first(staff, staff_client):
    study = make_study(user=staff, conditions=TWO)
    assert (
        "Nobody has a score yet" in printed(study) and printed(study, "--json")["contrasts"][0]["low"] is None
    )
    assert (
        "nan" not in LexborHTMLParser(staff_client.get(address("results", study)).text).text().lower().split()
    )
    scoring(study, a=(1, 2), b=(4, 6))
    [found] = printed(study, "--json")["contrasts"]
    assert (found["estimate"], found["exploratory"]) == (pytest.approx(50), True)
    assert Api(staff).get(f"studies/{study.pk}/results/").json()["contrasts"] == [found]
    for page in (address("results", study), reverse("monitor:results", args=[study.pk])):
        assert "50.0 points, 95% interval" in staff_client.get(page).text


def test_a_faulty_analysis_keeps_a_study_from_opening(db):
    with pytest.raises(InputError, match="“c” is no condition"):
        make_study(conditions=TWO, analysis={"contrasts": {"gain": "c - a"}})


def test_rules_apply_by_themselves_and_cost_nobody_their_pay(db):
    rules = {"floor": {"outcome": "quiz", "below": 100 / 7}, "pasting": "pasted"}
    study = make_study(conditions=TWO, analysis=PLANNED | {"exclude": rules}, bonus={"per_quiz_answer": 1})
    _, at_the_limit, paster, _ = scoring(study, a=(0, 1), b=(5, 6))
    paster.session.events.update(pasted=True)
    enrol(study, "at work")
    counted = {row["learner"] for row in trial_rows(study) if row["counted"]}
    assert len(counted) == 2 and str(at_the_limit) in counted
    said = printed(study, "--json")
    assert [each["people"] for each in said["flow"]] == [5, 5, 4, 2]
    assert said["flow"][-1]["lost"] == {f"excluded by the rule “{name}”": 1 for name in rules}
    assert not said["contrasts"][0]["exploratory"] and payments.dues(study).total == 12


@pytest.mark.slow
def test_what_is_done_later_is_exploratory_and_the_frozen_analysis_stays(staff, staff_client):
    study = make_study(user=staff, conditions=TWO, analysis=PLANNED)
    people = scoring(study, a=(0, 1, 2), b=(4, 6))
    [planned] = printed(study, "--json")["contrasts"]
    open_tab(staff_client, address("analysis", study))({})
    open_tab(staff_client, address("analysis", study))(
        {"contrasts1-name": "more", "contrasts1-compare": "a - b"}
    )
    said = printed(study, "--json")
    assert [each["exploratory"] for each in said["contrasts"]] == [False, True] and not said["as_frozen"]

    stale = open_tab(staff_client, address("analysis", study))
    rule = {"exclude0-name": "low", "exclude0-outcome": "Quiz", "exclude0-below": "1"}
    open_tab(staff_client, address("analysis", study))(rule)
    assert "changed after you opened" in stale({"contrasts1-remove": "on"}, 400).text
    said = printed(study, "--json")
    assert (said["contrasts"][0]["people"], said["as_frozen"]) == (4, [planned])

    staff_client.post(address("analysis", study) + "?restore")
    assert printed(study, "--json")["contrasts"] == [planned]
    exclusion.exclude(people[0], "took notes", "test")
    said = printed(study, "--json")
    assert (said["contrasts"][0]["reasons"], said["as_frozen"]) == (
        ["1 person was excluded by hand"],
        [planned],
    )
    assert "As frozen on" in staff_client.get(address("results", study)).text
    assert stored(study).design == study.design


def test_a_drafts_form_changes_its_design_and_keeps_what_was_typed(staff, staff_client):
    study = make_study(user=staff, draft=True, conditions=TWO)
    save = open_tab(staff_client, address("analysis", study))
    typed = {"contrasts0-name": "gain", "contrasts0-compare": "b-a", "contrasts0-outcome": "Quiz"}
    assert "spaces around a minus" in save(typed, 400).text
    save({"contrasts0-compare": "b - a", "outcomes0-name": "recall"})
    [contrast] = stored(study).design.analysis.contrasts
    assert (contrast.name, contrast.outcome) == ("gain", "recall")
    assert "The contrast “gain” is b - a" in staff_client.get(reverse("studies:design", args=[study.pk])).text
    assert "has not opened" in staff_client.get(address("texts", study)).text


def test_rescoring_is_blind_leaves_the_log_alone_and_forgets_who_withdraws(staff, staff_client):
    study = make_study(user=staff, conditions=TWO, analysis=PLANNED)
    first, _, second, late = scoring(study, a=(0, 0), b=(0, 0))
    item = first.session.events.first().item
    for person, text in ((first, "Near  miss"), (second, "near miss")):
        person.session.events.filter(item=item).update(response=text, correct=False)
    second.session.events.exclude(item=item).update(response="my secret", correct=False)
    page = staff_client.get(address("rescore", study))
    assert page.text.count("near miss") == 1 and str(first) not in page.text
    [key] = [each.key for each in page.context["page"] if each.text == "near miss"]
    older_tab, log = open_tab(staff_client, address("rescore", study)), list(Event.objects.values())
    open_tab(staff_client, address("rescore", study))({"accept": key})
    older_tab({})
    assert list(Event.objects.values()) == log

    late.session.events.filter(item=item).update(response="NEAR MISS", correct=False)
    marks = [(row["correct"], row["correct_lenient"]) for row in trial_rows(study)]
    assert marks.count((False, True)) == 3 and (True, True) not in marks
    [found] = printed(study, "--json")["contrasts"]
    assert (found["estimate"], found["lenient"]["estimate"]) == (0, pytest.approx(50 / 7))

    withdrawal.erase(second, "test")
    assert "my secret" not in staff_client.get(address("rescore", study)).text
    assert Leniency.objects.count() == 1


@pytest.mark.slow
@pytest.mark.parametrize("name", files.TEMPLATES)
def test_the_texts_are_filled_in_for_each_template(db, name):
    study = lifecycle.create_study("s", files.template(name))
    Study.objects.update(status="open", opened_at=study.created_at)
    report = StudyReport(stored(study))
    methods, draft = writing.methods(report), writing.preregistration(report)
    assert "{" not in methods and "So far, 0 people arrived" in methods
    for each in study.design.analysis.contrasts:
        assert each.compare in methods and each.compare in draft


@pytest.mark.slow
def test_the_papers_table_is_filled_in_by_a_job(staff, staff_client):
    study = make_study(user=staff, conditions=[condition(protocol=SHORT | {"cards": 4})])
    assert "two must be counted" in staff_client.post(address("fit-table", study), follow=True).text
    for name in "pq":
        take_part(study, name)
    assert "are being fitted" in staff_client.post(address("fit-table", study), follow=True).text
    run_pending()
    rows = LexborHTMLParser(staff_client.get(address("results", study)).text).css(
        "[aria-label='Table 3'] tbody tr"
    )
    assert len(rows) == 13 and [float(each.text()) for each in rows[-1].css("td")][::2] == [0.449, 1.888]


@pytest.mark.slow
@needs_r
@pytest.mark.django_db(transaction=True)
def test_both_scripts_reproduce_the_tab(staff, staff_client, tmp_path):
    study = crossed_study(staff)
    exclusion.exclude(play(study, 13)[0], "took notes", "test")
    wrong = rescoring.wrong_responses(study, rescoring.wrong_answers(study))
    rescoring.decide(study, {each.key: each.text.endswith(" x") for each in wrong}, "test")
    said = printed(study, "--json")
    expected = {(each["name"], "frozen"): each for each in said["as_frozen"]}
    for each in said["contrasts"]:
        expected[each["name"], "exploratory"] = each
        expected |= {(each["name"], "lenient"): each["lenient"]} if each["lenient"] else {}
    assert len(expected) == 8 + 8 + 5

    for found in run_scripts(staff_client, study, tmp_path, expected):
        model = found["speed", "exploratory"]
        assert float(model["mixed_low"]) < float(model["estimate"]) < float(model["mixed_high"])
        assert found["interaction", "exploratory"]["mixed_estimate"]

    for name in ("scores-1", "learning", "forgetting"):
        image = ElementTree.fromstring(staff_client.get(address("figure", study, name)).content)
        assert "$x$" in "".join(image.itertext())
    [(days, _)] = next(each for each in StudyCurves(study).forgetting if ODD in each.name).points
    assert days == pytest.approx(2.5, abs=0.01)


@pytest.mark.slow
@needs_r
@pytest.mark.django_db(transaction=True)
def test_both_scripts_take_synonyms_that_wait_and_a_tiny_sample(staff, staff_client, tmp_path):
    protocol = SHORT | {"policy": "synonyms", "cards": 2, "quiz_trained": 2}
    conditions = [condition(name, deck="rare-words", protocol=protocol) for name in "abc"]
    study = make_study(user=staff, conditions=conditions)
    *scored, _ = scoring(study, c=(2,), a=(2, 1), b=(2, 0, 2))
    for number, event in enumerate(Event.objects.filter(session__in=[each.session for each in scored])):
        if event.response:
            scores.correct([event.pk], 1 + number * 7 % 9 % 4, staff)
    expected = {(each["name"], "exploratory"): each for each in printed(study, "--json")["contrasts"]}
    sizes = [(each["people"], each["low"] is None) for each in expected.values()]
    assert sizes == [(4, False), (3, True)] * 2
    assert len(list(run_scripts(staff_client, study, tmp_path, expected))) == 2
