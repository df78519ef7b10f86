"""What the pages say of a learner is true of that learner, whatever the deck and the order of cards."""

import csv
import io
from collections import Counter, defaultdict
from itertools import product
from random import Random

import pytest
from django.core.management import call_command
from django.urls import reverse

from cards import policies, store
from cards.policies import Choice
from cards.protocol import Protocol
from knowledge.grid import KNOWN
from knowledge.morphemes import morphology
from students.models import Learner, Session
from students.sessions.answers import submit_answer
from students.sessions.start import start_session
from tests.knowledge.pages import Clock, shown
from tests.playing import ANIMALS, right_answer
from tests.practice.helpers import Person

pytestmark = pytest.mark.django_db
GAPS = [3, 3, 8, 8, 20, 60, 900, 4 * 3600, 86_400, 9 * 86_400]  # seconds
QUICK = {("spanish", "production"), ("latin", "recognition"), ("animals", "recognition")}
BOTH_WAYS = pytest.mark.parametrize("direction", ["recognition", "production"])


def _dealt(setup, history, rng):
    item, kind = setup.protocol.policy_settings["cards"][history[-1].number if history else 0]
    return Choice(item, kind, 1.0)


policies.register("dealt", _dealt)


class Reader(Person):
    """Someone with an account, on one deck in one direction."""

    def __init__(self, user, name, direction, clock):
        super().__init__(user)
        self.learner, self.clock = Learner.objects.create(user=user), clock
        self.name, self.direction = name, direction
        is_own = name == "animals"
        self.version = store.save_deck(ANIMALS, name, public=True) if is_own else store.stored_version(name)
        self.deck = store.load(self.version.pk).facing(direction)
        self.name_of = morphology(self.deck).name

    def deal(self, cards, **rules):
        protocol = Protocol(
            **{"cards": len(cards), "quiz": False, "direction": self.direction, "closed_vocabulary": False},
            **{"policy": "dealt", "policy_settings": {"cards": cards}, "retry_chance": 0} | rules,
        )
        return start_session(self.version, protocol, learner=self.learner, seed=1)

    def answer(self, session, response):
        self.clock.wait(seconds=4)
        return submit_answer(session, session.step, response)

    def practise(self, respond=right_answer):
        session = self.start(self.name, direction=self.direction)
        while session.card:
            session = self.answer(session, respond(session))
        return session

    def look(self, address=None):
        address = address or f"{reverse('practice:course', args=[self.name])}?direction={self.direction}"
        return shown(self.get(address, follow=True).text)


@pytest.fixture
def clock(monkeypatch, settings):
    settings.SESSION_COOKIE_AGE = 10**9
    monkeypatch.setattr("django.utils.timezone.now", clock := Clock())
    return clock


@pytest.fixture
def reader(django_user_model, clock):
    return lambda name, direction: Reader(
        django_user_model.objects.create_user("ana"), name, direction, clock
    )


def habla_for_hablas(session):
    return "habla" if right_answer(session) == "hablas" else right_answer(session)


def check_sentences(page, deck, name_of, outcomes, mistakes):
    """`outcomes` has each item's first attempts, and `mistakes` counts them by prompt and wrong answer."""
    last = {name_of(item): own[-1] for item, own in outcomes.items() if own}
    for name in page.named("You know"):
        assert page.cells[name] >= KNOWN and last[name]
    for name in page.named("faded"):
        assert page.cells[name] < KNOWN and last[name]
    for name in page.named("still learning"):
        assert page.cells[name] < KNOWN
    for name in page.named("You missed"):
        assert not last[name]
    for text, (prompt, given, *_) in (each for each in page.sentences if "You answered" in each.text):
        said = text.split(". It is")[0].removesuffix(" times").split()[-1]
        assert 0 < int({"once": 1, "twice": 2}.get(said, said)) <= mistakes[prompt, given]
    for ending in page.named("You use") + page.named("You read"):
        parts = [part for part in morphology(deck).morphemes if part.text == ending]
        carriers = [[name_of(item) for item in part.items if name_of(item) in page.cells] for part in parts]
        assert any(own and all(page.cells[name] >= KNOWN for name in own) for own in carriers)


@pytest.mark.parametrize(
    ("name", "direction", "seed"),
    [
        pytest.param(
            name, direction, seed, marks=() if seed == 0 and (name, direction) in QUICK else pytest.mark.slow
        )
        for name, direction, seed in product(
            ["spanish", "latin", "animals"], ["recognition", "production"], range(3)
        )
    ],
)
def test_the_page_is_true_in_any_order_of_cards(reader, clock, name, direction, seed):
    ana, random = reader(name, direction), Random(f"{name} {direction} {seed}")
    deck, name_of = ana.deck, ana.name_of
    always, never, *_ = pool = random.sample(range(min(24, len(deck.items))), 6)
    cards = [
        [random.choice([*pool, always, never]), random.choice(["EX", "MC", "TP", "TP"])] for _ in range(30)
    ]
    session = ana.deal(cards, retry_chance=0.5, reveal_chance=0.7)
    outcomes, mistakes, after = defaultdict(list), Counter(), ana.look()
    while card := session.card:
        clock.wait(seconds=random.choice(GAPS))
        before = ana.look()
        assert all(before.cells[name] <= percent for name, percent in after.cells.items())
        check_sentences(before, deck, name_of, outcomes, mistakes)

        item, is_asked = deck.items[card.item], card.kind.asks
        is_miss = is_asked and (card.item == always or (card.item != never and random.random() < 0.3))
        others = [deck.items[other].answer for other in card.options or pool[:3]]
        wrong = [other for other in [*others, "", *["zzz"] * (not card.options)] if other not in item.answers]
        response = random.choice(wrong) if is_miss else item.answer
        session = submit_answer(session, session.step, response)
        if is_asked and card.attempt == 1:
            outcomes[card.item].append(not is_miss)
            mistakes[item.prompt, response] += is_miss

        after = ana.look()
        check_sentences(after, deck, name_of, outcomes, mistakes)
        if is_miss and name_of(card.item) in before.cells:
            assert after.cells[name_of(card.item)] <= before.cells[name_of(card.item)]
        if outcomes[always] and outcomes[never]:
            assert after.cells[name_of(always)] < after.cells[name_of(never)]
    clock.wait(days=60)
    assert ana.look().cells[name_of(never)] < after.cells[name_of(never)]


def test_a_mistake_made_every_time_is_the_worst_cell_and_the_first_sentence(reader, clock):
    ana = reader("spanish", "production")
    for _ in range(2):
        session = ana.practise(habla_for_hablas)
        times = ana.learner.sessions.filter(events__response="habla", events__correct=False).count()
        for page in ana.look(), ana.look("/learn/"), ana.look(session.get_absolute_url()):
            assert min(page.cells, key=page.cells.get) == "hablas"
            assert page.sentences[0].text == f"You answered you speak with habla {times} times. It is hablas."
            assert not {"hablas", "-as"} & {name for each in page.sentences[1:] for name in each.names}
        clock.wait(days=1)


@BOTH_WAYS
def test_a_faultless_sitting_shows_what_was_practised_and_no_mistake(reader, direction):
    ana = reader("spanish", direction)
    session = ana.practise()
    page = ana.look(session.get_absolute_url())
    assert len(page.cells) == session.events.values("item").distinct().count() and not page.dashed
    assert [each.text.split()[1] for each in page.sentences] == ["know", "endings"]


def test_only_a_form_whose_stem_and_ending_were_right_is_unlocked(reader):
    ana = reader("spanish", "recognition")
    items = [ana.deck.index_of[prompt] for prompt in ("hablo", "hablas", "como", "tengo", "tienes")]
    session = ana.deal([[item, kind] for kind in ("EX", "TP", "TP") for item in items])
    while session.card:
        session = ana.answer(session, right_answer(session))
    assert len(ana.look().dashed) == 1  # comes, by como and tienes
    session = ana.deal([[ana.deck.index_of["trabajo"], kind] for kind in ("EX", "TP", "TP")])
    while session.card:
        session = ana.answer(session, right_answer(session))
    assert len(ana.look().dashed) == 2  # and trabajas


def test_after_two_months_the_sentences_have_faded_with_the_cells(reader, clock):
    ana = reader("spanish", "production")
    results = ana.practise().get_absolute_url()
    fresh = ana.look()
    clock.wait(days=60)
    later = ana.look()
    assert all(later.cells[name] < percent for name, percent in fresh.cells.items())
    assert fresh.named("You know") and not later.named("You know") and later.named("faded")
    assert ana.look(results) == later and "What you know now" in ana.read(results)


def test_an_item_that_is_missed_in_several_ways_takes_one_sentence(reader):
    ana = reader("spanish", "production")
    session = ana.deal([[ana.deck.index_of["you speak"], "TP"]] * 4)
    for given in "hablo", "habla", "habla", "como":
        session = ana.answer(session, given)
    assert ana.look().text == "You answered you speak with habla twice. It is hablas."


def test_a_mix_up_of_two_endings_on_several_words_is_one_sentence(reader):
    ana = reader("spanish", "production")
    session = ana.deal(
        [[ana.deck.index_of[prompt], "TP"] for prompt in ("you speak", "you work", "you work")]
    )
    while session.card:
        session = ana.answer(session, right_answer(session).removesuffix("s"))
    assert ana.look().text == (
        "You answered you work with trabaja twice. It is trabajas. "
        "You mixed up -as and -a 3 times, on 2 words."
    )


@BOTH_WAYS
def test_the_grid_has_the_numbers_of_pkt_know(reader, clock, admin_client, tmp_path, direction):
    ana, random = reader("spanish", direction), Random(0)

    def respond(session):
        right, options = right_answer(session), session.card.options
        if options:
            return session.deck.items[random.choice(options)].answer
        return random.choice([right, right, right, right + right[-1], "", ana.deck.items[3].answer])

    ana.practise(respond)
    clock.wait(hours=20)
    session = ana.deal([[item, kind] for kind in ("MC", "TP") for item in range(2, 12)], retry_chance=1)
    while session.card:
        session = ana.answer(session, respond(session))
    assert session.events.filter(attempt=2).exists()
    call_command("log", "export", "--out", log := tmp_path / "log.csv")

    def printed(hours):
        call_command(
            "pkt", "know", "shipped", log, "--deck=spanish", f"--after={hours}", stdout=(out := io.StringIO())
        )
        rows = csv.DictReader(io.StringIO(out.getvalue()))
        return {
            ana.name_of(ana.deck.index_of[row["prompt"]]): round(100 * float(row["chance"])) for row in rows
        }

    ended = clock.at
    for hours in 0, 30, 1440:
        clock.at = ended
        clock.wait(hours=hours)
        page, expected = ana.look(), printed(hours)
        assert len(page.cells) == 12 and page.cells.items() <= expected.items()
    replay = admin_client.get(reverse("knowledge:session", args=[session.pk])).text
    assert shown(replay).cells.items() <= printed(0).items() and "As it stood on" in replay


def test_a_replay_counts_what_another_tab_had_done_by_then(reader, admin_client):
    ana = reader("animals", "recognition")
    first, second = ana.deal([[0, "TP"], [1, "TP"]]), ana.deal([[2, "TP"], [3, "TP"]])
    for _ in range(2):
        first, second = (ana.answer(Session.objects.get(pk=each.pk), "") for each in (first, second))

    def met(session, card):
        return set(shown(admin_client.get(f"/models/sessions/{session.pk}/?card={card}").text).cells)

    assert (met(first, 2), met(second, 1)) == ({"gato", "pez", "perro"}, {"gato", "pez"})
