"""Simulated people who practise a word list for some days, and forget at a rate that a test chooses."""

import csv
from datetime import UTC, datetime, timedelta
from random import Random

from django.contrib.auth.models import User

from cards import store
from cards.deck import Deck
from cards.item import Item
from models_pkt.events import histories
from models_pkt.lexicon import Lexicon
from students.logs.details import Details
from students.logs.rows import CORE_COLUMNS
from students.models import Event, Learner, Session
from tests.pkt.logs import row

WORDS = Deck(tuple(Item(f"word {number}", (f"meaning {number}",)) for number in range(20)), "Words")
START = datetime(2026, 3, 1, 9, tzinfo=UTC)
HARD = 0  # the item that is nearly always missed


def practice(name, days=8, recall=0.3, *, first_day=0, kind="TP", pause=timedelta(days=1)):
    """Each word once a day. `recall` is the chance of a right answer, or a function of the day."""
    rng, rows = Random(f"{name} {first_day}"), []
    for day in range(first_day, first_day + days):
        for place, index in enumerate(rng.sample(range(len(WORDS.items)), len(WORDS.items))):
            item, at = WORDS.items[index], START + day * pause + timedelta(seconds=10 * place)
            chance = recall(day) if callable(recall) else recall
            right = rng.random() < (0.02 if index == HARD else chance)
            answers = ("again", "good") if kind == "FLIP" else (WORDS.items[index - 1].answer, item.answer)
            own = row("TP", item.prompt, item.answer if right else "", deck=WORDS, revealed=not right)
            times = Details(served_at=at, answered_at=at + timedelta(seconds=5), client_ms=5000)
            place_in_log = {"learner": name, "card": len(rows) + 1, "details": times}
            rows.append(own._replace(kind=kind, response=answers[right], **place_in_log))
    return rows


def crowd(people=10, **how):
    return [each for number in range(people) for each in practice(f"P{number}", **how)]


def observed(rows):
    return list(histories(Lexicon.of(WORDS), rows).values())


def write_timed(path, rows, **columns):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*CORE_COLUMNS, "served_at", "answered_at", *columns])
        writer.writerows(
            (*own[:8], "", *own[9:12], own.served_at, own.answered_at, *columns.values()) for own in rows
        )
    return path


def words():
    return store.save_deck(WORDS, "words", public=True)


def keep(rows, *, accounts=True, **session):
    """Store them as one finished sitting of each learner, who is known by name. Gives the learners."""
    version, learners = words(), []
    ids = {item.prompt: item.id for item in store.load(version.pk).items}
    for name in dict.fromkeys(each.learner for each in rows):
        own = [each for each in rows if each.learner == name]
        user = User.objects.get_or_create(username=name)[0] if accounts else None
        learners.append(Learner.objects.get_or_create(label=name, user=user)[0])
        times = {"started_at": own[0].served_at, "active_at": own[-1].answered_at, "finished_at": START}
        sitting = learners[-1].sessions.create(deck_version=version, step=len(own) + 1, **times, **session)
        columns = "card attempt phase kind prompt answer response feedback revealed served_at answered_at"
        Event.objects.bulk_create(
            Event(
                session=sitting,
                sequence=each.card,
                item=ids[each.prompt],
                correct=not each.revealed,
                client_ms=5000,
                **{column: getattr(each, column) for column in columns.split()},
            )
            for each in own
        )
    return learners


def course(learner=None, **more):
    return Session(deck_version=store.save_deck(WORDS, "words").deck.current, learner=learner, **more)
