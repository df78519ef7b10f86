"""A state that was caught up from a snapshot is the one that a whole replay gives."""

import io
from dataclasses import replace
from datetime import datetime, timedelta
from random import Random
from unittest.mock import patch

import numpy as np
import pytest
from django.db.models import F
from django.utils import timezone

from cards import store
from cards.deck import RECOGNITION, Deck
from cards.item import Item
from cards.models import StoredDeck
from cards.protocol import Protocol
from jobs.models import Job
from jobs.running import run_pending
from knowledge import learner, rebuilds, snapshots, states
from knowledge.models import StateSnapshot
from knowledge.observations import observations
from knowledge.serving import ServedModel, model_for
from models_pkt.personal import PersonalModel
from models_pkt.recall.model import RecallModel
from practice.erasing import erase_progress
from scoring.embeddings import SETTING
from students.history import History
from students.models import Cohort, Event, Learner, Session
from students.sessions.answers import submit_answer
from students.sessions.start import start_session
from studies.logs.imports import delete_import
from synonyms import scores
from tests.logs import helpers as logs
from tests.playing import ANIMALS, play_to_the_end, right_answer
from tests.practice.helpers import PASSWORD, VERBS, Person
from tutor_site.backup import archive
from tutor_site.backup.restoring import restore
from tutor_site.backup.saving import back_up

pytestmark = pytest.mark.django_db

RARE_WORDS = Deck(
    tuple(
        Item(f"rare{n}", (f"plain{n}",), high_context=f"It is rare{n}.", low_context="So.") for n in range(6)
    )
)


class Clock(datetime):
    ahead = timedelta()

    @classmethod
    def now(cls, tz=None):
        return datetime.now(tz) + cls.ahead


@pytest.fixture(autouse=True)
def _every_history_is_stored(monkeypatch):
    monkeypatch.setenv(SETTING, "off")
    monkeypatch.setattr(states, "FEWEST_STORED", 1)
    monkeypatch.setattr(rebuilds, "LONG_HISTORY", 10)
    monkeypatch.setattr(timezone, "datetime", Clock)
    monkeypatch.setattr(Clock, "ahead", timedelta())


def history_of(sessions):
    return History(sessions, StoredDeck.objects.get(name="five").current_id, RECOGNITION)


def served_on(history):
    return model_for(Session(deck_version_id=history.version))


def turns_read(look):
    """How many turns it tells the model."""
    told = []

    def counting(*arguments):
        told.extend(events := observations(*arguments))
        return events

    with patch.object(states, "observations", counting):
        look()
    return len(told)


def assert_as_replayed(sessions, served=served_on):
    history = history_of(sessions)
    found = states.state_of(history, model := served(history))
    recall = model.model.recall.start()
    recall.extend(observations(history.deck, model.model.deck, history.turns()))
    for name, expected in recall.as_arrays().items():
        np.testing.assert_allclose(found.recall.as_arrays()[name], expected, atol=1e-7, err_msg=name)
    with patch.object(snapshots.Shelf, "load", dict), patch.object(snapshots.Shelf, "store"):
        np.testing.assert_equal(found.days, states.state_of(history, model).days)


class Life:
    """One account on one deck. Each public method is something that may happen to it."""

    def __init__(self, rng, user):
        self.rng, self.user, self.tabs, self.shift = rng, user, [], 0
        self.learner = Learner.objects.create(user=user)
        self.open_a_tab(), self.answer()

    def open_a_tab(self):
        version = StoredDeck.objects.get(name="five").current
        policy = "synonyms" if version.deck.latest.items[0].high_context else "paper"
        protocol = Protocol(cards=30, quiz=False, policy=policy, closed_vocabulary=False)
        self.tabs = [*self.tabs[-1:], start_session(version, protocol, learner=self.learner, seed=1).pk]

    def answer(self):
        for _ in range(self.rng.randint(1, 5)):
            session = Session.objects.filter(pk=self.rng.choice(self.tabs)).first()
            if session and session.card:
                submit_answer(session, session.step, self._response(session))

    def come_back(self):
        Clock.ahead += timedelta(hours=self.rng.choice([1, 14, 200]))
        self.answer()

    def commit_late(self):
        """An answer that was timed before some that have been read already."""
        Clock.ahead -= timedelta(hours=2)
        self.answer()
        Clock.ahead += timedelta(hours=2)

    def import_older(self):
        item, at = (
            StoredDeck.objects.get(name="five").latest.items[1],
            self.rng.choice(["", "2020-01-01T10:00Z"]),
        )
        row = f"ann{self.rng.random()},1,1,train,FLIP,{item.prompt},{item.answer},,good,correct,true,{at}"
        log = logs.log_of(row, header=f"{logs.HEADER},answered_at")
        [cohort] = logs.store(log, StoredDeck.objects.get(name="five").current).cohorts.values()
        cohort.sessions.update(learner=self.learner, label=f"imported {cohort.pk}")

    def delete_an_import(self):
        if cohort := Cohort.objects.filter(kind="import").first():
            Learner.objects.filter(source=cohort).delete()
            delete_import(cohort, "test")

    def lose_a_sitting(self):
        Session.objects.filter(
            pk=self.rng.choice([0, *self.learner.sessions.values_list("pk", flat=True)])
        ).delete()
        self.open_a_tab()

    def claim_a_guest(self):
        session = (guest := Person()).start()
        submit_answer(session, session.step, self._response(session))
        guest.course().state  # noqa: B018
        guest.post("/accounts/login/", {"username": self.user.username, "password": PASSWORD})
        guest.post("/learn/guest-progress/", {"mine": ""})
        assert self.learner.sessions.filter(pk=session.pk).exists()

    def edit_the_deck(self):
        stored = StoredDeck.objects.get(name="five")
        items = self.rng.sample(stored.latest.items, max(5, len(stored.latest.items) - 1))
        store.revise(stored, replace(stored.latest, items=tuple(items)))

    def score(self):
        events = list(Event.objects.filter(kind="SYN").order_by("pk").values_list("pk", flat=True))
        scores.correct(self.rng.sample(events, min(2, len(events))), self.rng.choice([1, 4]), self.user)

    def change_the_model(self):
        self.shift = self.rng.randrange(3)

    def served(self, history):
        model = served_on(history).model
        parameters = model.recall.parameters._replace(ease=model.recall.parameters.ease + self.shift)
        recall = RecallModel(model.deck, parameters)
        return ServedModel(f"fit-{self.shift}", PersonalModel(recall, model.associations, model.trust))

    def _response(self, session):
        options = session.card.options or range(len(session.deck.items))
        return self.rng.choice([right_answer(session), session.deck.items[self.rng.choice(options)].answer])


@pytest.mark.slow
@pytest.mark.parametrize("deck", [VERBS, RARE_WORDS], ids=["verbs", "synonyms"])
@pytest.mark.parametrize("seed", range(3))
def test_whatever_happens_the_state_is_that_of_a_replay(staff, deck, seed):
    store.save_deck(deck, "five", public=True)
    life = Life(rng := Random(seed), staff)
    happenings = [name for name in vars(Life) if not name.startswith("_") and name != "served"]
    happenings = 2 * happenings + 6 * ["answer", "come_back", "score"]
    for name in rng.sample(happenings, len(happenings)):
        getattr(life, name)()
        assert_as_replayed(life.learner.sessions.all(), life.served)
        if rng.random() < 0.3:  # as a teacher sees it
            own = life.learner.sessions.order_by("pk").values_list("pk", flat=True)
            assert_as_replayed(
                Session.objects.filter(pk__in=[pk for pk in own if rng.random() < 0.7]), life.served
            )
    assert StateSnapshot.objects.exists()


@pytest.fixture
def veteran(db):
    store.save_deck(VERBS, "five", public=True)
    person = Person()
    for _ in range(2):
        person.sit()
        Clock.ahead += timedelta(days=1)
    person.read("/learn/")
    return person


def test_only_new_turns_are_read_even_from_two_tabs(veteran):
    assert turns_read(lambda: veteran.read("/learn/")) == 0
    first = veteran.start()
    tabs = [first, start_session(first.deck_version, learner=first.learner)]
    for tab in tabs * 2:
        submit_answer(tab, tab.step, right_answer(tab))
        assert turns_read(lambda: veteran.read("/learn/")) == 1


def test_a_score_that_comes_promptly_costs_no_replay_and_a_correction_counts(staff):
    store.save_deck(RARE_WORDS, "five", public=True)
    (person := Person()).sit()
    scores.correct(Event.objects.values_list("pk", flat=True), 4, staff)
    assert person.course().schedule.tally.recalled == 6
    session = person.start()
    submit_answer(session, 1, "plain")
    person.read("/learn/")
    scores.correct([session.events.get().pk], 4, staff)
    assert turns_read(person.course) == 1
    scores.correct(Event.objects.values_list("pk", flat=True), 1, staff)
    assert person.course().schedule.tally.recalled == 0


@pytest.mark.parametrize("end", ["first", "last"])
def test_a_part_of_a_history_shows_no_more_and_leaves_the_learners_snapshot(veteran, end):
    session = getattr(Session.objects.order_by("pk"), end)()
    part = history_of(Session.objects.filter(pk=session.pk))
    assert states.recall_of(part, served_on(part)).traces.cards == session.events.count()
    assert turns_read(veteran.course) == 0


def test_another_format_is_not_read(veteran):
    StateSnapshot.objects.update(format=F("format") + 1, arrays=b"of a later release")
    assert turns_read(veteran.course) == Event.objects.count()
    assert turns_read(veteran.course) == 0


def test_few_snapshots_are_kept_and_an_erasure_leaves_none(veteran):
    for number in range(5):
        store.save_deck(replace(VERBS, title=f"Edit {number}"), "five")
        veteran.course()
    assert StateSnapshot.objects.count() == 4
    erase_progress(Learner.objects.get())
    assert not StateSnapshot.objects.exists()


def test_deleting_one_of_a_learners_imports_leaves_nothing_of_it(db):
    version = store.save_deck(ANIMALS, "five")
    for name in "first", "second":
        rows = (f"{row},{name}" for row in logs.ROWS[:4])
        cohorts = logs.store(logs.log_of(*rows, header=f"{logs.HEADER},session"), version, title=name).cohorts
    assert_as_replayed(Session.objects.all())
    assert StateSnapshot.objects.exists()
    delete_import(cohorts["second"], "test")
    assert Session.objects.exists() and not StateSnapshot.objects.exists()


def test_a_worker_replays_after_an_edit_and_after_a_guest_is_claimed(veteran, staff):
    store.save_deck(replace(VERBS, items=VERBS.items[1:]), "five")
    run_pending()
    assert turns_read(veteran.course) == 0
    Person(staff).sit()
    veteran.post("/accounts/login/", {"username": staff.username, "password": PASSWORD})
    veteran.post("/learn/guest-progress/", {"mine": ""})
    run_pending()
    assert turns_read(veteran.course) == 0
    assert list(Job.objects.values_list("task", "status")) == [(rebuilds.TASK, "done")] * 2


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_a_backup_holds_none_and_a_worker_makes_them_again(veteran):
    learner = Learner.objects.get()
    Learner.objects.update(target=80)
    header = back_up(file := io.BytesIO())
    assert "tracing_statesnapshot" not in header.rows
    play_to_the_end(veteran.start()), veteran.course()
    restore(archive.Reader(io.BytesIO(file.getvalue()), "my.backup"), replace=True)
    assert (StateSnapshot.objects.count(), Learner.objects.get().target) == (0, 80)
    rebuilds.rebuild_all()
    history = history_of(learner.sessions.all())
    assert turns_read(lambda: states.state_of(history, served_on(history))) == 0
    assert_as_replayed(learner.sessions.all())


def test_the_latest_turns_are_the_end_of_the_whole_history(veteran):
    veteran.sit(), veteran.sit(), veteran.start()
    history = history_of(Session.objects.all())
    for latest in 1, 30, 60, 1000:
        assert history.turns(latest) == history.turns()[-latest:]


def test_a_synonym_decks_page_says_when_it_lists_only_the_latest_answers(db):
    store.save_deck(RARE_WORDS, "five", public=True)
    (person := Person()).sit()
    assert "From your last" not in person.read("/learn/")
    with patch("synonyms.templatetags.synonyms.MOST_TURNS", 5):
        assert "From your last 5 answers. 5 of your answers are saved" in person.read("/learn/")


@pytest.mark.parametrize("other_tab", [False, True])
def test_a_replay_reads_earlier_sittings_once_and_shows_what_was_known_then(other_tab):
    store.save_deck(VERBS, "five", public=True)
    person, sittings, then = Person(), [], {}

    def knowledge(session, card):
        return learner.knowledge_after(session, card, model_for(session).model, Session.objects.all())

    if other_tab:
        tab = submit_answer(person.start(), 1, "")
    for day in range(1, 4):
        Clock.ahead = timedelta(days=day)
        session = person.start()
        if other_tab and day == 3:
            submit_answer(tab, tab.step, "")
        for card in 1, 2, 3:
            session = submit_answer(session, session.step, right_answer(session))
            course = person.course()
            at = learner.card_time(session, card)
            then[session.pk, card] = learner.knowledge_at(course.deck, course.recall, at, "They")
        sittings.append(play_to_the_end(session))

    for session in sittings[2], sittings[1]:
        for card in 3, 1, 2:
            found, expected = knowledge(session, card), then[session.pk, card]
            assert found.statements == expected.statements
            chances = [[cell.chance for cell in each.grid.cells] for each in (found, expected)]
            np.testing.assert_allclose(*chances, atol=1e-6)
    if not other_tab:
        with patch.object(learner, "observations", lambda *given: states.observations(*given)):
            assert turns_read(lambda: knowledge(sittings[1], 2)) == 2
    assert turns_read(lambda: person.course().recall) <= sittings[2].cards_done
