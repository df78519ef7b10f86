"""Opening, joining and leaving classes. A teacher sees a sitting only while its learner is in the class."""

from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction
from django.db.models import QuerySet

from cards.errors import InputError
from cards.models import StoredDeck
from cards.orphans import delete_orphaned_decks
from practice.models import Classroom
from students.access import visible_cohorts
from students.models import Cohort, Learner, Session

MOST_CLASSES = 200  # for one teacher
MOST_LEARNERS = 1000  # in one class
MOST_DECKS = 50  # of one class


def taught_by(user: User | AnonymousUser) -> QuerySet[Classroom]:
    """An admin may open any class."""
    return Classroom.objects.filter(cohort__in=visible_cohorts(user)).select_related("cohort")


@transaction.atomic
def open_class(teacher: User, deck: StoredDeck, name: str) -> Classroom:
    if Classroom.objects.filter(cohort__members=teacher).count() >= MOST_CLASSES:
        raise InputError(f"One teacher can have {MOST_CLASSES} classes. Close an old one first.")
    cohort = Cohort.objects.create(name=name, kind=Cohort.Kind.CLASS)
    cohort.members.add(teacher)
    classroom = Classroom.objects.create(cohort=cohort)
    add_deck(classroom, deck)
    return classroom


def add_deck(classroom: Classroom, deck: StoredDeck) -> None:
    """The class sees the sittings that its pupils begin on it from now on."""
    if classroom.class_decks.count() >= MOST_DECKS:
        raise InputError(f"A class can have {MOST_DECKS} decks. Remove one first.")
    classroom.class_decks.get_or_create(deck=deck)


@transaction.atomic
def remove_deck(classroom: Classroom, deck: StoredDeck) -> None:
    """Its homework goes too. Pupils keep their sittings, which this class never sees again."""
    Classroom.objects.select_for_update().get(pk=classroom.pk)  # or two removals could leave it no deck
    if not classroom.class_decks.exclude(deck=deck).exists():
        raise InputError("A class needs a deck. Add another before you remove this one.")
    classroom.class_decks.filter(deck=deck).delete()
    classroom.assignments.filter(deck=deck).delete()
    _hand_on(classroom, Session.objects.filter(deck_version__deck=deck))
    delete_orphaned_decks()


def check_room(classroom: Classroom) -> None:
    if classroom.memberships.count() >= MOST_LEARNERS:
        raise InputError(f"This class is full: it has {MOST_LEARNERS:,} learners. Please tell your teacher.")


def join(classroom: Classroom, learner: Learner) -> None:
    check_room(classroom)
    classroom.memberships.get_or_create(learner=learner)


@transaction.atomic
def leave(classroom: Classroom, learner: Learner) -> None:
    """The learner keeps their sittings, and so do their other classes."""
    classroom.memberships.filter(learner=learner).delete()
    _hand_on(classroom, learner.sessions.all())


@transaction.atomic
def close_class(classroom: Classroom) -> None:
    _hand_on(classroom, Session.objects.all())
    classroom.cohort.delete()
    delete_orphaned_decks()


def _hand_on(classroom: Classroom, sessions: QuerySet[Session]) -> None:
    """Those that this class holds go to another class that they count for, or else become private."""
    held = sessions.filter(cohort=classroom.cohort_id)
    others = Classroom.objects.filter(memberships__learner__in=held.values("learner"))
    for other in others.exclude(pk=classroom.pk).distinct():
        held.filter(pk__in=other.sessions.values("pk")).update(cohort=other.cohort_id)
    held.update(cohort=None)
