import pytest
from django.urls import reverse

from cards import store
from practice import classes
from practice.models import Classroom, Membership
from practice.views import taught
from students.access import visible_sessions
from students.models import Event, Session
from tests.knowledge.pages import shown
from tests.playing import ANIMALS
from tests.practice.helpers import VERBS, Person, missing, prompts, wait

pytestmark = pytest.mark.django_db


def joined(classroom, name):
    (person := Person()).sign_up(name, classroom.join_path)
    return person


def roster(classroom):
    return reverse("practice:roster", args=[classroom.pk])


def pupil_page(name):
    seat = Membership.objects.get(learner__user__username=name)
    return reverse("practice:pupil", args=[seat.classroom_id, seat.pk])


def test_a_link_opens_a_private_deck_even_where_sign_up_is_closed(teacher, settings):
    settings.GUEST_PRACTICE = False
    store.save_deck(VERBS, "five", owner=teacher)
    page = (
        Person(teacher).post("/learn/classes/", {"name": "<b>Year 9</b>", "deck": "five"}, follow=True).text
    )
    classroom = Classroom.objects.get()
    assert f"http://testserver{classroom.join_path}" in page
    assert "Join <b>Year 9</b>" in Person().read(classroom.join_path)
    assert joined(classroom, "ana").sit().cohort == classroom.cohort


def test_the_teacher_sees_what_each_learner_finds_hard(classroom, teacher):
    ana, ben, _ = (joined(classroom, name) for name in ("ana", "ben", "cai"))
    for _ in range(5):
        ana.sit(missing("ré", "rás")), ben.sit(missing("mir"))
        wait(days=1)
    standings = Person(teacher).get(roster(classroom)).context["standings"]
    assert [[part for part, *_ in each.hardest[:1]] for each in standings] == [["future"], ["mirar"], []]
    assert "Latest sittings" in Person(teacher).read(pupil_page("ana"))


def test_the_teacher_reads_the_model_that_the_learner_does(classroom, teacher):
    ana, page = joined(classroom, "ana"), roster(classroom)
    ana.sit()

    def known_and_due():
        [standing] = Person(teacher).get(page).context["standings"]
        own = shown(ana.get("/learn/decks/five/").text)
        assert shown(Person(teacher).get(pupil_page("ana")).text).cells == pytest.approx(own.cells, abs=1)
        assert standing.course.due == ana.course().due
        return standing.known, len(standing.course.due)

    known, due = known_and_due()
    assert known > 0 == due
    wait(days=60)
    assert known_and_due() == (0, 6)


def test_a_large_class_is_listed_a_page_at_a_time(classroom, teacher, monkeypatch):
    monkeypatch.setattr(taught, "PER_PAGE", 1)
    joined(classroom, "ana"), joined(classroom, "ben").sit()
    [standing] = Person(teacher).get(f"{roster(classroom)}?page=2").context["standings"]
    assert (standing.seat.learner.user.username, standing.met) == ("ben", 6)


def test_the_directions_are_reported_apart(classroom, teacher):
    joined(classroom, "ana").sit(direction="production")
    for query, met in (("", 6), ("?direction=recognition", 0)):
        assert Person(teacher).get(roster(classroom) + query).context["standings"][0].met == met


def test_the_teacher_sees_only_what_was_done_in_the_class(five, teacher):
    classroom = classes.open_class(teacher, five, "Year 9")
    (ana := Person()).sign_up("ana")
    ana.sit()
    ana.post(classroom.join_path)
    in_class = ana.sit()
    assert list(classroom.cohort.sessions.all()) == [in_class]
    assert set(shown(Person(teacher).get(pupil_page("ana")).text).cells) == prompts(in_class)
    ana.post(reverse("practice:leave", args=[classroom.pk]))
    assert not classroom.cohort.sessions.exists()
    assert ana.course().schedule.tally.met == 12


@pytest.fixture
def second(five, django_user_model):
    return classes.open_class(django_user_model.objects.create_user("tutor"), five, "Evenings")


def sittings_seen(classroom):
    """By its teacher, who must get the same from the class's page, the pupil's and the replays."""
    teacher = Person(classroom.cohort.members.get())
    replayed = {
        each
        for each in Session.objects.all()
        if teacher.get(reverse("knowledge:session", args=[each.pk])).status_code == 200
    }
    standings = teacher.get(roster(classroom)).context["standings"]
    questions = Event.objects.filter(session__in=replayed, attempt=1).exclude(kind="EX")
    assert sum(each.asked for each in standings) == questions.count()
    pages = [reverse("practice:pupil", args=[classroom.pk, each.seat.pk]) for each in standings]
    assert {each for page in pages for each in teacher.get(page).context["sittings"]} == replayed
    return replayed


@pytest.mark.parametrize("ending", ["leave", "close"])
@pytest.mark.parametrize("ended", [0, 1])
def test_two_classes_on_one_deck_each_see_their_time(five, teacher, second, ending, ended):
    both = classes.open_class(teacher, five, "Year 9"), second
    ana = joined(both[0], "ana")
    early = ana.sit()
    ana.post(second.join_path)
    shared = ana.sit()
    assert "count for Year 9 and Evenings" in ana.read("/learn/decks/five/")
    expected = [{early, shared}, {shared}]
    assert [sittings_seen(each) for each in both] == expected

    gone, kept = both[ended], both[1 - ended]
    teacher_of_gone = gone.cohort.members.get()
    (ana if ending == "leave" else Person(teacher_of_gone)).post(f"{gone.get_absolute_url()}{ending}/")
    later = ana.sit()
    assert sittings_seen(kept) == expected[1 - ended] | {later}
    assert not visible_sessions(teacher_of_gone).exists()


def test_a_class_sees_nothing_of_its_pupils_class_on_another_deck(classroom, second):
    animals = store.save_deck(ANIMALS, "animals", public=True).deck
    ana = joined(classroom, "ana")
    ana.post(classes.open_class(second.cohort.members.get(), animals, "Pets").join_path)
    assert ana.sit(deck="animals").cohort
    assert sittings_seen(classroom) == set()


def test_nobody_else_reaches_a_class_or_its_deck(classroom, staff):
    ana = joined(classroom, "ana")
    page, own = classroom.get_absolute_url(), pupil_page("ana")
    for address in (page, own, f"{own}remove/", f"{page}new-link/", f"{page}close/"):
        assert (ana.post(address).status_code, Person(staff).post(address).status_code) == (404, 404)
        assert Person().post(address).url.startswith("/accounts/login/")
    assert Person(staff).get("/learn/decks/five/").status_code == 404
    ana.post("/learn/classes/", {"name": "Mine", "deck": "five"})
    assert Classroom.objects.count() == 1


def test_removing_a_learner_and_replacing_the_link_keeps_them_out(classroom, teacher):
    ana, ben = joined(classroom, "ana"), joined(classroom, "ben")
    Person(teacher).post(pupil_page("ana") + "remove/")
    Person(teacher).post(classroom.get_absolute_url() + "new-link/")
    assert ana.post(classroom.join_path).status_code == ana.get("/learn/decks/five/").status_code == 404
    assert ben.sit().cohort == classroom.cohort


def test_closing_a_class_keeps_its_learners_records(classroom, teacher):
    joined(classroom, "ana").sit()
    Person(teacher).post(classroom.get_absolute_url() + "close/")
    assert (Classroom.objects.count(), Session.objects.get().cohort) == (0, None)


def test_a_full_class_says_so_before_an_account_is_made(classroom, monkeypatch, django_user_model):
    monkeypatch.setattr(classes, "MOST_LEARNERS", 1)
    ana = joined(classroom, "ana")
    assert "This class is full" in Person().sign_up("ben", classroom.join_path).text
    assert not django_user_model.objects.filter(username="ben").exists()
    assert ana.get(classroom.join_path).url == "/learn/"


def test_an_absurd_number_in_an_address_is_not_found(classroom, teacher):
    for address in (f"/learn/classes/{10**30}/", f"{classroom.get_absolute_url()}learners/{10**30}/"):
        assert Person(teacher).get(address).status_code == 404
    assert Person(teacher).post(f"/learn/classes/{10**30}/leave/").status_code == 404
