"""One click makes a drill or a test from a class's answers."""

import pytest
from django.urls import reverse

from cards import store
from cards.text import split_cell
from practice import classes
from practice.assignments import untaught
from practice.models import Assignment
from practice.parts import Part
from tests.homework.helpers import assign, grid, pupil
from tests.playing import ANIMALS, right_answer
from tests.practice.helpers import VERBS, prompts

pytestmark = pytest.mark.django_db


def some(*wanted):
    return Part.of_items([item.id for item in VERBS.items if item.prompt.split()[1] in wanted], "Some")


def confusing(taken_for):
    def respond(session):
        prompt = session.deck.items[session.card.item].prompt
        return taken_for.get(prompt) or right_answer(session)

    return respond


def offered(tutor, classroom):
    return tutor.get(reverse("practice:suggested", args=[classroom.pk])).context


def click(tutor, classroom, kind, **given):
    tutor.post(reverse("practice:suggested", args=[classroom.pk]), {"kind": kind, **given})
    return Assignment.objects.latest("pk")


def choices(session):
    rows = session.events.filter(kind="MC").values_list("prompt", "options")
    return {prompt: set(split_cell(options)) for prompt, options in rows}


def test_a_drill_sets_two_confused_endings_side_by_side(classroom, tutor, ana):
    muddle = confusing({"yo hablé": "I will speak", "yo miré": "I will watch", "yo cantaré": "I did sing"})
    ana.do(assign(classroom, Part(), goal="test"), muddle)
    assert "“-é” and “-aré” were taken for each other 3 times" in offered(tutor, classroom)["drill"].reason
    drill = click(tutor, classroom, "drill", title="-é or -aré")
    found = choices(sitting := ana.do(drill))
    assert len(found) == 6
    assert found["yo miré"] == found["yo miraré"] == {"I did watch", "I will watch"}
    assert prompts(sitting, ["TP"]) == set(found)
    assert grid(classroom)["ana"][0] == "6 of 6 learned Done"
    assert "already has its drill" in offered(tutor, classroom)["drill"].reason
    assert click(tutor, classroom, "drill", title="-é or -aré") == drill  # from an old tab


def test_a_plain_list_gets_a_drill_on_its_words_and_no_test(teacher, tutor):
    classroom = classes.open_class(teacher, store.save_deck(ANIMALS, "animals", owner=teacher).deck, "4b")
    test, muddle = assign(classroom, Part(), goal="test"), confusing({"perro": "wolf", "pez": "cow"})
    ana, ben = pupil(classroom, "ana"), pupil(classroom, "ben")
    assert "Nobody has answered" in offered(tutor, classroom)["drill"].reason
    ana.do(test, muddle)
    assert "more than once" in offered(tutor, classroom)["drill"].reason
    ben.do(test, muddle)
    found = choices(ana.do(click(tutor, classroom, "drill")))
    assert found["perro"] == found["lobo"] == {"dog", "wolf"}
    assert found["pez"] == found["vaca"] == {"fish", "cow"}
    assert "no stems and endings" in offered(tutor, classroom)["test"].reason


@pytest.fixture
def taught(classroom, ana):
    """All of hablar, and one form each of three more."""
    ana.do(assign(classroom))
    ana.do(assign(classroom, some("miro", "como", "tengo")))


def test_a_test_asks_unseen_forms_of_known_stems_and_endings(classroom, tutor, ana, taught):
    ana.do(assign(classroom, some("miras"), direction="production"))
    test = click(tutor, classroom, "test", direction="recognition")
    # Not comes, whose ending is new, nor cantas, whose stem is, nor miras, which was shown the other way.
    assert prompts(ana.do(test)) == {"yo miré", "tú miraste", "yo miraré", "tú mirarás"}
    assert grid(classroom)["ana"][0] == "4 of 4 right Done"
    assert "Fewer than 3" in offered(tutor, classroom)["test"].reason


def test_a_pupil_who_meets_a_form_before_the_test_is_marked(classroom, tutor, ana, taught):
    test, ben = click(tutor, classroom, "test"), pupil(classroom, "ben")
    lesson = assign(classroom, some("miré"), direction="production")
    ana.do(lesson), ana.do(test)
    ben.do(test), ben.do(lesson)
    cells = grid(classroom)
    assert (cells["ana"][0], cells["ben"][0]) == ("5 of 5 right Done · 1 met before", "5 of 5 right Done")


def test_a_second_tab_sets_no_second_test_until_the_first_is_begun(classroom, tutor, ana, monkeypatch):
    monkeypatch.setattr(untaught, "_MOST_FORMS", 3)
    ana.do(assign(classroom))
    ana.do(assign(classroom, some("miro", "canto")))
    first = click(tutor, classroom, "test")
    assert click(tutor, classroom, "test") == first
    ana.begin(first)
    assert click(tutor, classroom, "test") != first


def test_one_learner_who_is_stuck_does_not_decide_the_drill(teacher, tutor):
    classroom = classes.open_class(teacher, store.save_deck(ANIMALS, "animals", owner=teacher).deck, "4b")
    pupil(classroom, "ana").do(assign(classroom, Part()), confusing({"perro": "wolf"}))
    test = assign(classroom, Part(), goal="test")
    for name in "ben", "cai":
        pupil(classroom, name).do(test, confusing({"pez": "cow"}))
    reason = offered(tutor, classroom)["drill"].reason
    assert reason.startswith("“pez” and “vaca” were taken for each other 2 times by 2 learners.")
