"""A study with three conditions, two levels within a person and a later visit, and people to play it."""

from random import Random

from students.models import Event
from students.sessions.answers import submit_answer
from studies.enrolment import steps
from studies.models import Participant
from tests.studies.helpers import condition, days_pass, enrol, make_study

# Names that would break a script, a spreadsheet or a figure if they were not kept as text.
ODD = '=b"); stop("é\\ $x$ 猫'
CONDITIONS, LEVELS = ("a", ODD, "NA"), ("spaced", "@ <b>massed")
WITHIN, BETWEEN = f"spaced - '{LEVELS[1]}'", f"'{ODD}' - a"
ANALYSIS = {
    "outcomes": {
        "recall": "later.test",
        "speed": {"measure": "response_time", "block": "learn", "longest_ms": 2800},
        "effort": {"measure": "trials_to_criterion", "block": "learn", "criterion": 2, "in_a_row": True},
        "sure": {"measure": "rating", "block": "later"},
        "choices": {"measure": "entropy", "block": "learn"},
    },
    "contrasts": {
        "within": WITHIN,
        "between": BETWEEN,
        "interaction": f"({WITHIN}) * ({BETWEEN})",
        "three": f"(a + NA) / 2 - '{ODD}'",
        **{name: {"compare": BETWEEN, "outcome": name} for name in ("speed", "effort", "sure")},
        "choices": {"compare": "a", "outcome": "choices", "against": 0.5},
    },
}


def crossed_study(user=None, analysis=ANALYSIS, **changes):
    met = {"past": "met", "past_in": "first.learn"}
    return make_study(
        user=user,
        format=2,
        conditions=[condition(name) for name in CONDITIONS],
        within=[{"name": "schedule", "levels": LEVELS}],
        trials={"pick": {"respond": "choose"}, "recall": {"rating": "Sure?", "scale": ["-", "so-so", "+"]}},
        visits=[
            {
                "name": "first",
                "blocks": [
                    {"name": "warm", "trial": "recall", "role": "practice", "sample": 1},
                    {"name": "learn", "trial": "pick", "rounds": 3, "sample": 2}
                    | {
                        "items": {"schedule": LEVELS[0]},
                        "also": [{"items": {"schedule": LEVELS[1]}, "sample": 2}],
                    },
                ],
            },
            {
                "name": "later",
                "after_days": 2,
                "blocks": [{"name": "test", "trial": "recall", "role": "test"} | met],
            },
        ],
        analysis=analysis,
        **changes,
    )


def play(study, people, seed=0):
    """They take the conditions in turn. A wrong typed answer is the right one and an x, or nothing."""
    rng, everyone = Random(seed), []
    for number in range(people):
        person = enrol(study, f"{seed}-{number}")
        Participant.objects.filter(pk=person.pk).update(condition=CONDITIONS[number % 3])
        person.refresh_from_db()
        _answer(steps.begin_cards(person), rng)
        everyone.append(steps.caught_up(Participant.objects.get(pk=person.pk)))
    days_pass(2.5)
    for person in everyone:
        _answer(steps.begin_visit(Participant.objects.get(pk=person.pk), "later"), rng)
        steps.caught_up(Participant.objects.get(pk=person.pk))
    events = list(Event.objects.filter(client_ms=None))
    for event in events:
        event.client_ms = rng.randrange(1000, 3000)
    Event.objects.bulk_update(events, ["client_ms"])
    return list(study.participants.order_by("pk"))


def _answer(session, rng):
    while card := session.card:
        answer = session.deck.items[card.item].answer
        wrong = rng.randint(1, len(card.options)) if card.options else rng.choice(["", f"{answer} X", "no"])
        given, rating = answer if rng.random() < 0.55 else wrong, rng.choice(["-", "so-so", "+"])
        session = submit_answer(session, session.step, given, rating="" if card.options else rating)
