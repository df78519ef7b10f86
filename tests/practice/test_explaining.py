import pytest
from hypothesis import given
from hypothesis import strategies as st

from cards.bundled import bundled_deck
from cards.deck import PRODUCTION, RECOGNITION, Deck
from cards.explaining import explain
from cards.grading import grade
from cards.item import Item
from cards.protocol import STRICT
from students.sessions.answers import submit_answer
from tests.playing import start_scripted
from tests.practice.helpers import VERBS


def told(deck, prompt, typed):
    """In whichever direction has this prompt."""
    deck = bundled_deck(deck) if isinstance(deck, str) else deck
    deck = deck if prompt in deck.index_of else deck.facing(PRODUCTION)
    index = deck.index_of[prompt]
    return explain(deck, index, grade(deck, index, typed).response)


@pytest.mark.parametrize(
    ("deck", "prompt", "typed", "text"),
    [
        ("verbs-spanish", "él entró", "he will enter", "Right verb and person; -ó is past, not future."),
        ("spanish", "he spoke", "hablará", "Right verb and person; -ará is future, not past."),
        ("spanish", "habló", "they spoke", "Right verb and tense; -ó is singular, not plural."),
        ("spanish", "he spoke", "comió", "Right tense and person; wrong verb: “comió” is a form of comer."),
        ("spanish", "he spoke", "hablo", "not past third person. The accent makes the difference."),
        ("spanish", "we eat", "comamos", "Right stem; -amos is the ending for hablar, not for comer."),
        ("spanish", "I will have", "teneré", "That would be the regular form, but tener is irregular here."),
        ("spanish", "we think", "piensamos", "Right word; piens- is not the stem of this form."),
        ("spanish", "I have", "tenga", "Right stem; check the ending."),
        ("spanish", "he spoke", "hablaba", "Right stem; check the ending."),
        ("spanish", "habló", "spoke", "“spoke” is right; something is missing before it."),
        ("spanish", "to live", "pensar", "That answer goes with “to think”."),
        ("spanish", "habló", "he speak", "That is nearest to “he speaks”. Right verb and person;"),
        ("spanish", "habla", "he speak", "Close, but it could also be another form."),
        ("latin", "of the girl", "puellarum", "Right word and case; -ārum is plural, not singular."),
        ("latin", "with the girl", "cum puellam", "Right word and number; -am is accusative, not ablative."),
        ("latin", "with the girl", "cum puello", "Right stem; -ō is the ending for amīcus, not for puella."),
        # puellae is tagged as a genitive, which is not what this learner meant.
        ("latin", "puella", "the girls", "Right word; that answer goes with “puellae”."),
    ],
)
def test_an_error_of_grammar_is_named_and_is_no_slip(deck, prompt, typed, text):
    explanation = told(deck, prompt, typed)
    assert text in explanation.text
    assert not explanation.is_slip


@pytest.mark.parametrize(
    ("prompt", "typed", "cause"),
    [
        ("he spoke", "hbaló", "typo"),
        ("we eat", "cmoemos", "typo"),
        ("habló", "he spoek", "typo"),
        ("I will have", "tendre", "accents"),
    ],
)
def test_a_slip_is_told_from_another_form(prompt, typed, cause):
    explanation = told("spanish", prompt, typed)
    assert (cause in explanation.text, explanation.is_slip) == (True, True)


@pytest.mark.parametrize(
    ("answer", "typed"),
    [("cat", "car"), ("in 1914", "in 1915"), ("国際連合", "国際連盟"), ("tengo", "él tengo")],
)
def test_a_small_difference_is_not_always_a_slip(answer, typed):
    assert told(Deck((Item("prompt", (answer,), tags=("1", "SG")),)), "prompt", typed) is None


def test_a_pronoun_is_a_slip_only_to_strict_grading():
    deck = bundled_deck("spanish").facing(PRODUCTION)
    assert explain(deck, deck.index_of["I have"], "yo tengo") is None
    assert "no pronoun" in explain(deck, deck.index_of["I have"], "yo tengo", STRICT).text


def test_a_quiz_item_is_not_given_away():
    deck = Deck((Item("gato", ("cat",)), Item("perro", ("dog",), quiz=True)))
    assert told(deck, "gato", "dog").text == "That answer belongs to another card."


def test_right_to_left_text_is_isolated():
    deck = Deck((Item("חתול", ("cat",)), Item("כלב", ("dog",))))
    assert told(deck, "חתול", "dog").text == "That answer goes with “\u2068כלב\u2069”."


@given(st.sampled_from(["spanish", "latin"]), st.sampled_from([RECOGNITION, PRODUCTION]), st.data())
def test_no_other_answer_of_the_deck_is_a_slip_and_any_text_is_safe(name, direction, data):
    deck = bundled_deck(name).facing(direction)
    index, other = (data.draw(st.integers(0, len(deck.items) - 1)) for _ in range(2))
    answer = deck.items[other].answer
    if not grade(deck, index, answer).correct:
        assert not explain(deck, index, answer).is_slip
    typed = answer[: data.draw(st.integers(0, 12))] + data.draw(st.text(max_size=4))
    explanation = explain(deck, index, typed)
    assert explanation is None or explanation.text.endswith(".")


@pytest.mark.django_db
@pytest.mark.parametrize("explain_errors", [True, False])
def test_a_card_explains_only_where_its_protocol_says_so(client, explain_errors):
    session = start_scripted("TP TP", VERBS, explain_errors=explain_errors)
    submit_answer(session, 1, "I will speak")
    page = client.get(session.get_absolute_url()).text
    assert ("-o is present, not future" in page) is explain_errors
