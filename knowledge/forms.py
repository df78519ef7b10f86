from functools import reduce
from operator import or_
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet

from cards.deck import RECOGNITION
from cards.kinds import codes
from models_pkt.registry import BASELINES, DEFAULT_MODEL, available_models, model_title
from students.access import visible_sessions
from students.models import Event, Session

_MOST_GROUPS = 100


class FitForm(forms.Form):
    groups = forms.MultipleChoiceField(
        label="Sessions",
        widget=forms.CheckboxSelectMultiple,
        help_text="Tick one or more on the same deck. "
        "To leave out excluded participants, start from the study’s Live tab.",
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
        answered = Event.objects.filter(
            session=OuterRef("pk"), kind__in=codes(lambda kind: kind.is_traced and kind.asks)
        )
        self._sessions = visible_sessions(user).filter(Exists(answered), preview=False)
        keys = "cohort", "deck_version__deck", "direction"
        groups = self._sessions.values_list(*keys, "cohort__name", "deck_version__deck__title")
        counted = groups.annotate(learners=Count("learner", distinct=True), newest=Max("pk")).order_by(
            "-newest"
        )
        self._filters: dict[str, Q] = {}
        choices = []
        for *key, name, title, learners, _ in counted[:_MOST_GROUPS]:
            choice = "-".join(str(part or 0) for part in key)
            self._filters[choice] = Q(**dict(zip(keys, key, strict=True)))
            way = "" if key[2] == RECOGNITION else f" ({key[2]})"
            people = f"{learners:,} learner{'s' * (learners != 1)}"
            choices.append((choice, f"{name or 'Guests and private practice'}: {people} on {title}{way}"))
        self.has_sessions = bool(choices)
        ticked = [choice for choice in self._filters if choice.startswith(f"{cohort}-")]
        self.initial["groups"] = (ticked or list(self._filters))[:1]
        names = sorted(
            set(available_models()) - set(BASELINES), key=lambda name: (name != DEFAULT_MODEL, name)
        )
        self._offer("groups", choices)
        self._offer("model", [(name, model_title(name)) for name in names])

    def sessions(self) -> QuerySet[Session]:
        chosen = self._sessions.filter(
            reduce(or_, map(self._filters.__getitem__, self.cleaned_data["groups"]))
        )
        if self.cleaned_data["finished"]:
            chosen = chosen.exclude(finished_at=None)
        return chosen.filter(quiz_correct__gt=0) if self.cleaned_data["quiz_right"] else chosen

    def _offer(self, name: str, choices: list[tuple[str, str]]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = choices
