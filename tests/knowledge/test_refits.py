"""Refits as workers make them, and the model that then serves. The learners are simulated."""

import json
from dataclasses import replace
from datetime import timedelta
from zipfile import ZipFile

import numpy as np
import pytest
from django.utils import timezone

from cards import store
from cards.item import Item
from cards.models import StoredDeck
from jobs.models import Job
from jobs.queue import Run
from jobs.running import run_pending
from jobs.worker import keep_house
from knowledge import fits, tasks
from knowledge.models import Fit, RecallRefit
from knowledge.refit_parameters import to_json
from knowledge.refits import housekeeping
from knowledge.serving import model_for
from knowledge.versions import _refitted, shipped_name
from models_pkt.evaluation import refitting
from models_pkt.personal import starter
from practice.erasing import erase_progress
from practice.exporting import personal_archive
from students.models import Cohort, Session
from tests.backup.test_round_trip import backup, restore_from
from tests.knowledge.forgetting import HARD, WORDS, course, crowd, keep, practice, words
from tests.playing import models_used
from tests.practice.helpers import Person

pytestmark = [pytest.mark.slow, pytest.mark.django_db]


@pytest.fixture(autouse=True)
def _no_figures(monkeypatch):
    monkeypatch.setattr(tasks, "render_report", lambda comparison, title: "report")


def an_hour_passes():
    """Gives the refits that workers made."""
    before = list(RecallRefit.objects.values_list("pk", flat=True))
    keep_house()
    run_pending()
    assert not list(Job.objects.filter(status="failed").values_list("error"))
    return list(RecallRefit.objects.exclude(pk__in=before).order_by("pk"))


def served(learner=None, **more):
    return model_for(course(learner, **more)).name


def group(kind):
    return Cohort.objects.create(name=kind, kind=kind)


def test_a_better_refit_is_adopted_unasked_and_not_repeated_until_answers_have_grown():
    keep(crowd())
    (refit,) = an_hour_passes()
    assert (served(), refit.rival) == (refit.name, shipped_name())
    assert served(direction="production") == shipped_name()

    keep(crowd(days=1, first_day=8))
    assert not an_hour_passes()
    keep(crowd(days=1, first_day=9))
    (second,) = an_hour_passes()
    assert second.rival == refit.name


def test_a_worse_refit_leaves_only_its_verdict():
    keep(crowd(recall=lambda day: 0.05 if day < 6 else 0.95))
    (refit,) = an_hour_passes()
    assert (refit.verdict["fault"], refit.parameters) == ("It predicted no better.", {})
    assert served() == shipped_name()


@pytest.mark.parametrize(
    "how",
    [
        lambda: {"accounts": False},
        lambda: {"preview": True},
        lambda: {"cohort": group("study")},
        lambda: {"origin": {"study": "Elsewhere"}},
        lambda: {"origin": {"simulated": True}},
    ],
    ids=["guests", "previews", "participants", "exported participants", "exported bots"],
)
def test_some_answers_are_never_read_for_a_deck(how):
    keep(crowd(), **how())
    assert not an_hour_passes()


def test_a_public_deck_reads_only_the_logs_that_were_imported_by_command(staff):
    (log := group("import")).members.add(staff)
    keep(crowd(), accounts=False, cohort=log, origin={"study": ""})
    assert not an_hour_passes()
    log.members.clear()
    assert [refit.adopted for refit in an_hour_passes()] == [True]


def test_a_refit_outlasts_an_edit_of_its_deck():
    keep(crowd())
    (refit,), before = an_hour_passes(), model_for(course()).model.recall.parameters
    hard, *others = store.load(words().pk).items
    items = Item("new", ("fresh",)), *others, replace(hard, prompt="corrected")
    after = model_for(Session(deck_version=store.save_deck(replace(WORDS, items=items), "words", based_on=1)))

    ease = after.model.recall.parameters.ease
    assert after.name == refit.name and before.ease[HARD, 0] < -0.5
    assert np.array_equal(ease, [(0, 0), *before.ease[1:], before.ease[HARD]])


def test_a_heavy_user_gets_a_refit_of_their_own_which_is_erased_with_them():
    heavy, light = keep(practice("heavy", 60) + practice("light"), accounts=False)
    (refit,) = an_hour_passes()
    assert (served(heavy), served(light)) == (refit.name, shipped_name())
    copy = json.loads(ZipFile(personal_archive(None, heavy, timezone.now())).read("account.json"))
    assert [each["parameters"] for each in copy["refits"]] == [refit.parameters]
    erase_progress(heavy)
    assert not RecallRefit.objects.exists()


def test_a_decks_refit_is_replaced_once_a_learner_whom_it_read_is_erased():
    first, second, *_ = keep(crowd(9))
    (old,) = an_hour_passes()
    erase_progress(first)
    (new,) = an_hour_passes()
    assert (new.rival, new.learner_count) == (shipped_name(), 8) and served() == new.name != old.name

    erase_progress(second)  # which leaves too few for another
    an_hour_passes()
    assert served() == shipped_name() and not an_hour_passes()


@pytest.mark.django_db(transaction=True)
def test_an_open_sitting_keeps_its_refit_through_a_newer_one_and_a_restore():
    learner, *_ = keep(crowd())
    (first,) = an_hour_passes()
    sitting = Person(learner.user).start("words", policy="planner", typing="on")
    RecallRefit.objects.update(retired_at=timezone.now() - timedelta(days=2))
    an_hour_passes()
    restore_from(backup())
    _refitted.cache_clear()

    assert models_used(Session.objects.get(pk=sitting.pk)) == {first.name} != {served(learner)}


def test_staff_see_verdicts_and_only_admins_anyones_own(staff_client, admin_client):
    keep(crowd())
    keep(practice("heavy", 60), accounts=False)
    of_deck, own = (f"/models/refits/{refit.pk}/" for refit in an_hour_passes())
    for_staff, for_admin = (client.get("/models/").text for client in (staff_client, admin_client))

    assert [page.count("in use</span>") for page in (for_staff, for_admin)] == [1, 2]
    assert "<bdi>heavy" in for_admin and "<bdi>heavy" not in for_staff
    assert [staff_client.get(page).status_code for page in (of_deck, own)] == [404, 404]
    assert "400 answers" in admin_client.get(of_deck).text
    StoredDeck.objects.update(public=False, for_staff=False)
    assert "in use</span>" not in staff_client.get("/models/").text


def test_housekeeping_and_its_job_are_safe_to_repeat():
    keep(crowd())
    keep_house()
    an_hour_passes()
    stored = list(RecallRefit.objects.values())
    tasks.refit(Run(Job.objects.get(task="tracing.refit").pk, {}))
    assert list(RecallRefit.objects.values()) == stored and len(stored) == 1


def test_a_refit_that_fails_is_not_tried_every_hour(monkeypatch):
    monkeypatch.setattr(refitting, "fit_recall", lambda *_: 1 / 0)
    keep(crowd())
    for _ in range(2):
        keep_house()
        run_pending()
    assert Job.objects.get(task="tracing.refit").status == "failed" and served() == shipped_name()


def test_only_so_many_refits_wait_at_once(monkeypatch):
    monkeypatch.setattr(housekeeping, "MOST_WAITING", 2)
    monkeypatch.setattr(housekeeping, "FEWEST_ANSWERS", 20)
    keep(crowd(3, days=1), accounts=False)
    assert [len(an_hour_passes()) for _ in range(3)] == [2, 1, 0]


def test_old_refits_are_pruned_unless_an_open_session_names_them():
    (learner,) = keep(practice("A", 1))
    old = {"adopted": True, "parameters": {"format": 1}, "retired_at": timezone.now() - timedelta(days=2)}
    made = [
        RecallRefit.objects.create(deck=words().deck, answers=1, finished_at=timezone.now(), **old)
        for _ in range(8)
    ]
    learner.sessions.update(finished_at=None, plan={"model": made[0].name})
    housekeeping.prune_refits()
    assert list(RecallRefit.objects.order_by("pk")) == [made[0], *made[3:]]
    assert list(RecallRefit.objects.exclude(parameters={})) == [made[0]]


@pytest.mark.parametrize("damage", [{}, [], {"format": 2}, {"format": 1, "release": 2, "weights": {}}])
def test_a_damaged_refit_is_passed_over(damage):
    RecallRefit.objects.create(
        deck=words().deck, direction="recognition", answers=1, adopted=True, parameters=damage
    )
    assert served() == shipped_name()


def fitted(staff, cohort):
    cohort.members.add(staff)
    fit = fits.queue_fit(staff, cohort.sessions.all())
    run_pending()
    return Fit.objects.get(pk=fit.pk)


def test_the_order_is_own_refit_class_fit_deck_refit(staff, django_assert_num_queries):
    pupils = keep(crowd(), cohort=(class_ := group("class")))
    fit = fitted(staff, class_)
    heavy, deck = pupils[-1], words().deck
    parameters = to_json(starter(deck.latest).recall.parameters, deck.latest)
    own, of_deck = (
        deck.refits.create(
            direction="recognition", learner=who, answers=1, adopted=True, parameters=parameters
        ).name
        for who in (heavy, None)
    )

    assert (served(heavy, cohort=class_), served(pupils[0], cohort=class_)) == (own, fit.name)
    assert served(pupils[0]) == of_deck
    private = course(pupils[0])
    assert private.deck
    with django_assert_num_queries(1):
        model_for(private)

    Fit.objects.update(file=b"damaged", checksum="another")
    assert served(pupils[0], cohort=class_) == of_deck
    Fit.objects.update(file=fit.file, checksum=fit.checksum)
    erase_progress(pupils[1])
    assert served(pupils[0], cohort=class_) == of_deck


def test_a_class_fit_that_was_not_seen_to_be_better_does_not_serve(staff, staff_client):
    keep(crowd(2, days=2), cohort=(class_ := group("class")))
    fit = fitted(staff, class_)
    assert fit.finished_at and served(cohort=class_) == shipped_name()
    assert "too few answers came after a night" in staff_client.get(fit.get_absolute_url()).text


def test_a_class_fit_that_predicts_no_better_says_so_and_does_not_serve(staff, staff_client):
    # Fitted while they missed everything, and tried when they no longer did.
    keep(practice("A", 30, lambda day: day >= 18, kind="FLIP"), cohort=(class_ := group("class")))
    fit = fitted(staff, class_)
    assert served(cohort=class_) == shipped_name()
    assert "It predicted no better." in staff_client.get(fit.get_absolute_url()).text
