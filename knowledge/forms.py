from functools import reduce
from itertools import product
from operator import or_
from typing import Any, NamedTuple

from django import forms
from django.contrib.auth.models import User
from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet

from cards import store
from cards.deck import OPPOSITE, RECOGNITION
from cards.errors import InputError
from cards.kinds import codes
from cards.skills import skill
from cards.steps import QUIZ
from models_pkt.registry import BASELINES, DEFAULT_MODEL, available_models, model_title
from students.access import sessions_in, visible_cohorts, visible_sessions
from students.counting import counted_sessions
from students.history import asked_in, asking_in
from students.models import Cohort, Event, Session

_MOST_COHORTS = 100  # as many boxes as anyone will read through; chosen by judgement


class SessionGroup(NamedTuple):
    """The sessions of one cohort that count, on one deck in one direction.

    Attributes:
        key, label: The value and the text of its box.
        cohort: None for guests and private practice.
    """

    key: str
    label: str
    cohort: Cohort | None
    direction: str
    sessions: QuerySet[Session]


def _groups(user: User, wanted: str) -> list[SessionGroup]:
    """Those of the newest cohorts and of the one whose id is `wanted`, then the guests'."""
    cohorts = visible_cohorts(user).order_by("-pk")
    shown = [each for place, each in enumerate(cohorts) if place < _MOST_COHORTS or str(each.pk) == wanted]
    asked = Event.objects.counted().filter(session=OuterRef("pk"), kind__in=codes(lambda kind: kind.asks))
    found: list[SessionGroup] = []
    for cohort, direction in product([*shown, None], OPPOSITE):
        own = sessions_in([cohort]) if cohort else visible_sessions(user).filter(cohort=None)
        own = counted_sessions(own).filter(asking_in(direction), Exists(asked.filter(asked_in(direction))))
        decks = own.values_list("deck_version__deck", "deck_version__deck__title").annotate(
            Count("learner", distinct=True), newest=Max("deck_version")
        )
        for deck, title, learners, version in decks.order_by("-newest"):
            way = "" if direction == RECOGNITION else f" ({skill(store.load(version), direction)})"
            people = f"{learners:,} learner{'s' * (learners != 1)}"
            key = f"{cohort.pk if cohort else 0}-{deck}-{direction}"
            label = f"{cohort or 'Guests and private practice'}: {people} on {title}{way}"
            found.append(SessionGroup(key, label, cohort, direction, own.filter(deck_version__deck=deck)))
    return found


class FitForm(forms.Form):
    """The sessions to fit, and the model."""

    groups = forms.MultipleChoiceField(
        label="Sessions",
        widget=forms.CheckboxSelectMultiple,
        help_text="Tick one or more on the same deck. A study gives only the participants who count.",
        error_messages={"required": "Tick the sessions to fit the model to."},
    )
    finished = forms.BooleanField(label="Only finished sessions", required=False)
    quiz_right = forms.BooleanField(
        label="Only sessions with a quiz answer right",
        required=False,
        help_text="A cohort like the paper’s. Leaving out those who learned least flatters every model.",
    )
    model = forms.ChoiceField(
        initial=DEFAULT_MODEL, help_text="Personal predicts best. The others are the paper’s."
    )

    def __init__(self, user: User, data: Any = None, *, cohort: str = "") -> None:
        """`cohort` is the id of one to tick."""
        super().__init__(data)
        self._groups = {group.key: group for group in _groups(user, cohort)}
        self.has_sessions = bool(self._groups)
        offered = [key for key in self._groups if not cohort or key.startswith(f"{cohort}-")]
        self.initial["groups"] = offered[:1]
        names = sorted(
            set(available_models()) - set(BASELINES), key=lambda name: (name != DEFAULT_MODEL, name)
        )
        self._offer("groups", [(key, group.label) for key, group in self._groups.items()])
        self._offer("model", [(name, model_title(name)) for name in names])

    def cohorts(self) -> list[int]:
        return [cohort.pk for key in self.cleaned_data["groups"] if (cohort := self._groups[key].cohort)]

    def direction(self) -> str:
        first, *others = {self._groups[key].direction for key in self.cleaned_data["groups"]}
        if others:
            raise InputError(
                "A model is fitted on one deck in one direction, and these sessions have several."
            )
        return first

    def sessions(self) -> QuerySet[Session]:
        ticked = (Q(pk__in=self._groups[key].sessions) for key in self.cleaned_data["groups"])
        chosen = Session.objects.filter(reduce(or_, ticked))
        if self.cleaned_data["finished"]:
            chosen = chosen.exclude(finished_at=None)
        right = Event.objects.filter(session=OuterRef("pk"), phase=QUIZ, correct=True)
        return chosen.filter(Exists(right)) if self.cleaned_data["quiz_right"] else chosen

    def _offer(self, name: str, choices: list[tuple[str, str]]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = choices
