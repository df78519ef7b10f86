from datetime import UTC, datetime, timedelta

from fsrs import Card, Rating, Scheduler
from hypothesis import given
from hypothesis import strategies as st

from practice.schedule import DAY, HALF_DAY, Review, replay

START = datetime(2026, 3, 1, 20, tzinfo=UTC)
MINUTE = timedelta(minutes=1)


def memory_after(*answers):
    return replay(Review(0, START + after, rating) for after, rating in answers).memories[0]


@given(st.lists(st.tuples(st.integers(1, 60), st.sampled_from(list(Rating)[:3])), min_size=1, max_size=12))
def test_answers_on_separate_days_give_the_schedule_of_the_library(reviews):
    scheduler = Scheduler(learning_steps=(), relearning_steps=(), enable_fuzzing=False)
    card, at, answers = Card(card_id=1), START, []
    for days, rating in reviews:
        at += days * DAY
        card, _ = scheduler.review_card(card, rating, at)
        answers.append(Review(0, at, rating))
    memory = replay(answers).memories[0]
    assert (memory.due, memory.stability) == (card.due - HALF_DAY, card.stability)


def test_what_was_learned_last_night_is_due_in_the_morning_and_counts_as_a_day():
    learned = (0 * MINUTE, None), (MINUTE, Rating.Good)
    assert START + 11 * 60 * MINUTE < memory_after(*learned).due < START + 13 * 60 * MINUTE
    morning, evening = (memory_after(*learned, (timedelta(hours=h), Rating.Good)) for h in (13, 24))
    assert morning.stability == evening.stability > memory_after(*learned).stability


def test_cramming_does_not_put_a_review_off():
    once = memory_after((0 * MINUTE, Rating.Good))
    assert memory_after(*((n * MINUTE, Rating.Good) for n in range(20))).due == once.due


def test_an_answer_that_was_just_shown_counts_for_less():
    assert (
        memory_after((-MINUTE, None), (0 * MINUTE, Rating.Good)).due
        < memory_after((0 * MINUTE, Rating.Good)).due
    )


def test_a_lapse_brings_a_lasting_item_back_soon_even_if_put_right_at_once():
    known = [(days * DAY, Rating.Good) for days in (0, 2, 12)]
    assert memory_after(*known).lasting
    lapsed = memory_after(*known, (50 * DAY, Rating.Again), (50 * DAY + MINUTE, Rating.Good))
    assert not lapsed.lasting
    assert lapsed.due < START + 54 * DAY


def test_the_likeliest_to_be_forgotten_are_due_first():
    schedule = replay(
        [Review(0, START, Rating.Good), Review(1, START, Rating.Again), Review(2, START, Rating.Hard)]
    )
    assert schedule.due(START) == []
    assert schedule.due(START + DAY) == [1, 2]
    assert schedule.due(START + 9 * DAY) == [1, 2, 0]
    assert schedule.forecast(START + DAY) == {0: 2, 1: 1}
