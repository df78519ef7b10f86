import io

import numpy as np
import pytest
from django.core.management import call_command
from django.urls import reverse
from scipy import stats

from cards.errors import InputError
from jobs.models import Job
from jobs.running import run_pending
from models_pkt.simulation.power import group_size
from students.models import Session
from studies.design import lifecycle
from studies.power import simulating
from studies.power.needs import Aims, needs
from studies.power.simulating import Pilot
from tests.studies.helpers import condition, make_design, make_study

SHORT, PLANNED = {"cards": 3}, {"cards": 3, "policy": "planner"}


def power(*arguments):
    call_command("power", *arguments, stdout=(out := io.StringIO()))
    return out.getvalue()


def test_sizes_are_those_of_cohens_tables():
    assert [group_size(effect, (1, 1), 0.05, 0.8) for effect in (0.5, -0.8)] == [64, 26]
    assert group_size(1e-6, (1, 1), 0.05, 0.8) is group_size(1, (0, 0), 0.05, 0.8) is None


def test_the_size_gives_the_power_on_skewed_quiz_scores():
    random = np.random.default_rng(0)
    groups = [stats.betabinom(7, 1.6, wrong) for wrong in (3.6, 2.4)]
    size = group_size(groups[1].mean() - groups[0].mean(), (groups[0].std(), groups[1].std()), 0.05, 0.8)
    first, second = (group.rvs((size, 2000), random_state=random) for group in groups)
    assert (stats.ttest_ind(first, second, equal_var=False).pvalue < 0.05).mean() == pytest.approx(
        0.8, abs=0.03
    )


def between(name, deviation=20, difference=0, **more):
    return Pilot(name, "accuracy", (1, -1), (deviation, deviation), difference, 1.4, **more)


def test_needs_allow_for_drop_out_and_several_comparisons_and_ignore_noise():
    stated, standardised = needs([between("a")], Aims(drop_out=0.2))
    assert stated[2:5] == ("10.0 points", 64, 160) and standardised[2:4] == ("d = 0.5", 64)
    pilots = [between(name, 20, gain, family=2, conditions=3) for name, gain in (("b", 1), ("c", 16))]
    found = [need for need in needs(pilots, Aims()) if "points" in need.amount]
    assert [need.comparison + need.amount.split()[0] for need in found] == ["b10.0", "c10.0", "c16.0", "c8.0"]
    assert found[0][3:5] == (78, 234)


def test_an_exact_number_to_recruit_is_not_rounded_up():
    assert needs([between("a", 16.1)], Aims(drop_out=0.3))[0][3:5] == (42, 120)


def test_a_contrast_within_people_needs_cohens_number_in_whole_cells():
    within = Pilot("speed", "response_time", (1,), conditions=1)
    assert [needs([each], Aims())[0].completed for each in (within, within._replace(cells=4))] == [34, 36]
    assert needs([within._replace(pooled=2, conditions=2)], Aims())[0][3:5] == (17, 34)


@pytest.mark.slow
def test_the_command_covers_a_contrast_within_people(db):
    call_command("study", "create", "--template=stack-size", "--name=s", "--draft", stdout=io.StringIO())
    said = power("s", "--learners", "10")
    assert "spacing, your effect size (d = 0.5): 36 in each condition, 36 to recruit" in said
    assert "no estimate" not in said


def test_a_simulation_is_followed_and_retried_by_all_who_share_the_study(staff, staff_client, client):
    study = make_study(user=staff, draft=True, conditions=[condition(protocol=SHORT)])
    staff_client.post(reverse("power:study", args=[study.pk]))
    job = Job.objects.get()
    progress, retry = (reverse(f"students:{name}", args=[job.pk]) for name in ("job", "retry-job"))
    colleague = type(staff).objects.create_user("colleague", is_staff=True)
    client.force_login(colleague)
    assert client.get(progress).status_code == 404

    study.cohort.members.set([colleague])
    assert (client.get(progress).status_code, staff_client.get(progress).status_code) == (200, 404)
    Job.objects.update(status="failed")
    assert client.get(progress)["HX-Refresh"] == "true"
    client.post(retry)
    assert Job.objects.get().is_pending


def test_the_command_simulates_each_condition_and_stores_nobody(db):
    make_study("s", draft=True, conditions=[condition("a", protocol=SHORT), condition("b", protocol=PLANNED)])
    said = power("s", "--learners", "12", "--difference", "5")
    assert "b against a, your smallest difference (5.0 points)" in said
    assert "has not been shown on people" in said
    assert not Session.objects.exists()


def test_a_delayed_test_has_its_own_estimate(db):
    conditions = [condition(name, protocol=SHORT) for name in "ab"]
    study = make_study("s", draft=True, conditions=conditions, delayed_test={"after_days": 7})
    said = power("s", "--learners", "12")
    assert "b, at the delayed test: mean" in said
    assert "b against a, your smallest" in said
    assert "b against a, at the delayed test, your smallest" in said
    other = make_study("t", draft=True, conditions=conditions, delayed_test={"after_days": 1})
    assert simulating.fingerprint(study) != simulating.fingerprint(other)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("s --power 80", "--power"),
        ("s --difference nan", "--difference"),
        ("s --learners 1", "--learners"),
        ("other", "no study named"),
        ("s", "has no quiz"),
    ],
)
def test_the_command_says_what_is_wrong(db, arguments, cause):
    make_study("s", conditions=[condition(protocol={"quiz": False})])
    with pytest.raises(InputError, match=cause):
        power(*arguments.split())


def test_the_page_simulates_once_for_each_design(staff, staff_client, monkeypatch):
    monkeypatch.setattr(simulating, "MOST_LEARNERS", 40)
    study = make_study(user=staff, draft=True, conditions=[condition(protocol=SHORT)])
    path = reverse("power:study", args=[study.pk])
    assert "Simulate</button>" in staff_client.get(path).text
    staff_client.post(path)
    assert "Waiting for a worker" in staff_client.post(path, follow=True).text
    assert Job.objects.count() == 1
    run_pending()
    usual, finer = (staff_client.get(path, {"difference": d}).context["needs"][0] for d in (4, 2))
    assert finer.completed == pytest.approx(4 * usual.completed, rel=0.05)
    assert "fields marked" in staff_client.get(path, {"power": "80%"}).text

    lifecycle.save_design(study, make_design(conditions=[condition(protocol=PLANNED)]), staff)
    assert "Simulate</button>" in staff_client.get(path).text
    lifecycle.save_design(study, make_design(conditions=[condition(protocol={"quiz": False})]), staff)
    assert "has no quiz" in staff_client.post(path).text
