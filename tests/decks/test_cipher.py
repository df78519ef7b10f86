import pytest
from hypothesis import given
from hypothesis import strategies as st

from cards.bundled import bundled_deck
from cards.cipher import encipher, foreign_side, key_csv, make_key, parse_key
from cards.deck import Deck
from cards.errors import InputError
from cards.item import Item
from cards.text import normalise, without_accents
from tests.decks.files import read


def deck_of(*prompts):
    return Deck(tuple(Item(prompt, (f"meaning {n}",)) for n, prompt in enumerate(prompts)))


def is_vowel(letter):
    return without_accents(letter) in "aeiouø"


phrases = st.text("aeoáøbcsßñzABÉ -'", max_size=6).map(lambda text: f"t{text}".strip())


@given(st.lists(phrases, min_size=1, unique_by=normalise), st.integers())
def test_vowels_stay_vowels_and_phrases_stay_distinct(prompts, seed):
    deck = deck_of(*prompts)
    key = make_key(deck, seed)
    assert all(is_vowel(old) == is_vowel(new) and old != new for old, new in key.items())
    hidden = encipher(deck, key).items
    assert len({normalise(item.prompt) for item in hidden}) == len(prompts)
    assert [item.answers for item in hidden] == [item.answers for item in deck.items]
    assert parse_key(key_csv(key)) == key


def test_the_seed_decides_the_key():
    deck = bundled_deck("spanish")
    assert make_key(deck, 7) == make_key(deck, "7") != make_key(deck, 8)


def test_a_key_by_hand_keeps_case_and_leaves_other_letters():
    hidden = encipher(deck_of("¿Casa?", "cafe\u0301"), parse_key("a=i, C -> k; é:o"))
    assert [item.prompt for item in hidden.items] == ["¿Kisi?", "kifo"]


def test_lemmas_and_the_language_do_not_give_it_away():
    deck = bundled_deck("spanish")
    hidden = encipher(deck, make_key(deck, 1))
    assert not {item.lemma for item in deck.items} & {item.lemma for item in hidden.items}
    assert [item.tags for item in hidden.items] == [item.tags for item in deck.items]
    assert (hidden.prompt_language, hidden.answer_language) == ("", "en")


def test_the_foreign_side_changes_wherever_it_stands():
    deck, _ = read("English,Spanish,example\ncat,<b>gato</b>,un gato")
    hidden = encipher(deck, {"a": "i"})
    assert (hidden.items[0].prompt, hidden.items[0].cell("answer")) == ("cat", ("gito", ""))
    assert (hidden.prompt_language, hidden.answer_language, hidden.after_answer) == ("en", "", ())
    assert encipher(deck, {"a": "i"}, "prompt").items[0].prompt == "cit"


def test_in_a_table_the_forms_change_and_the_labels_stay():
    deck, _ = read("verb,1sg,2sg,3sg\nmirar,miro,miras,mira")
    assert encipher(deck, {"m": "p", "s": "z"}).items[1] == Item(
        "pirar (2sg)", ("piraz",), "pirar", ("2", "SG")
    )


@pytest.mark.parametrize(
    ("deck", "key", "message"),
    [
        (deck_of("gato", "pato"), "g=p", "“gato” and “pato” both become “pato”"),
        (deck_of("gato"), "a=a, x=z", "changes nothing"),
        (deck_of("кот"), "a=e", "Only Latin letters"),
        (deck_of("1+1"), "a=e", "no letters"),
        (bundled_deck("rare-words"), "a=e", "synonym cards"),
        (deck_of("gato"), "a=e, a=i", "into both e and i"),
        (deck_of("gato"), "a=ee", "pairs of Latin letters"),
        (deck_of("gato"), "", "pairs of Latin letters"),
    ],
)
def test_a_refusal_names_its_cause(deck, key, message):
    with pytest.raises(InputError, match=message):
        encipher(deck, parse_key(key))


@pytest.mark.parametrize(
    "text",
    ["I sing,canto\nyou sing,cantas", "cat,gato\ndog,perro", "the tree,der Baum", "boat,mashua\ncloud,wingu"],
)
def test_english_is_told_from_a_language_with_the_same_letters(text):
    assert foreign_side(read(text)[0]) == "answer"
    assert foreign_side(read(text, prompt="2", answer="1")[0]) == "prompt"


@pytest.mark.parametrize(
    "saved",
    ['"letter","becomes"\n"a","i"', "sep=;\nLetter;Becomes;\na;i;", "My key\nbecomes,letter,why\ni,a,vowel"],
)
def test_a_key_that_a_spreadsheet_saved(saved):
    assert parse_key(saved) == {"a": "i"}
