from dataclasses import replace

import pytest
from django.urls import reverse

from cards import store
from cards.bundled import bundled_deck
from cards.deck import PRODUCTION, Deck
from cards.endings import with_endings
from cards.explaining import explain
from cards.importing import read_deck
from cards.item import Item

VERBS = "canto=I sing, cantas=you sing, canté=I sang, miro=I look, miras=you look, miraré=I will look"


def listed(text):
    pairs = (each.split("=") for each in text.split(", "))
    return Deck(tuple(Item(prompt, (answer,)) for prompt, answer in pairs))


def test_a_plain_list_gets_a_diagnosis():
    deck = with_endings(listed(f"{VERBS}, hola=hello"))
    assert [item.lemma for item in deck.items] == [*["cant-"] * 3, *["mir-"] * 3, ""]
    assert deck.endings == ("o", "as", "é", "o", "as", "aré", "")
    told = explain(deck.facing(PRODUCTION), 0, "canté").text
    assert told == "Right verb and person; -é is past, not present."


@pytest.mark.parametrize(
    ("text", "lemma", "tags"),
    [
        ("I sing=je chante, we sing=nous chantons, we dance=nous dansons", "chant-", "V PRS 1 SG"),
        ("canti=du singst, canto=ich singe, parlo=ich spreche, parli=du sprichst", "cant-", "V 2 SG"),
        ("rosae=of the rose, rosa=the rose, viae=of the road, via=the road", "rosa", "N GEN SG"),
        ("vive=he/she lives, vivir=to live, vivís=you (pl.) live", "vivir", "V PRS 3 SG"),
    ],
)
def test_either_side_may_hold_the_forms(text, lemma, tags):
    first = with_endings(listed(text)).items[0]
    assert (first.lemma, " ".join(first.tags)) == (lemma, tags)


@pytest.mark.parametrize(
    "text",
    [
        "gato=cat, gata=female cat, pato=duck, pata=leg, casa=house, caso=case",
        "hablar=to speak, hallar=to find, cantar=to sing, contar=to count",
        "tengo hambre=I am hungry, tengo sed=I am thirsty, te quiero=I love you, lo sé=I know",
        "hablo=I speak, como=I eat, vivo=I live, canto=I sing",
        "gafas=glasses, vaso=glass, tijeras=scissors, noticias=news, nuevo=new",
        f"{VERBS}, sol=sun, mar=sea, pan=bread, luz=light, sal=salt, pez=fish",
    ],
)
def test_a_list_of_words_or_phrases_is_no_paradigm(text):
    assert with_endings(listed(text)) is None


def test_the_papers_verbs_are_found_again_without_their_tags():
    tagged = bundled_deck("verbs-spanish")
    plain = Deck(tuple(replace(item, lemma="", tags=()) for item in tagged.items))
    pairs = {(a.lemma, b.lemma) for a, b in zip(tagged.items, with_endings(plain).items, strict=True)}
    assert len(pairs) == len({lemma for lemma, _ in pairs}) == len({lemma for _, lemma in pairs})
    assert with_endings(tagged) is None


def test_real_word_lists_get_no_offer(shared):
    for name in "decks/jlpt-ja.csv", "decks/experiment-sw.csv", "decks/anki-txt-legacy-fr.txt":
        assert with_endings(read_deck(shared / name)) is None


def test_the_decks_page_offers_it_once(client, django_user_model):
    owner = django_user_model.objects.create(username="owner")
    store.save_deck(listed(VERBS), "mine", owner=owner)
    client.force_login(owner)
    assert "is present first person singular" in client.get(reverse("cards:detail", args=["mine"])).text
    for _ in range(2):
        page = client.post(reverse("cards:find-endings", args=["mine"]), follow=True).text
    assert "Find stems and endings" not in page
    assert store.stored_version("mine").number == 2


def test_the_offer_names_a_form_and_not_its_translation(client, django_user_model):
    owner = django_user_model.objects.create(username="owner")
    pairs = ("I sing", "canto"), ("you sing", "cantas"), ("I look", "miro"), ("you look", "miras")
    store.save_deck(Deck(tuple(Item(gloss, (form,)) for gloss, form in pairs)), "mine", owner=owner)
    client.force_login(owner)
    assert "canto</bdi>, for one" in client.get(reverse("cards:detail", args=["mine"])).text
