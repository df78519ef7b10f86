"""A learner's settings."""

from collections import Counter
from typing import Any

from django import forms

from practice.courses import target_of
from practice.today import choices
from practice.today.day import Today
from students.days import is_zone, zone_names
from students.history import rewritten
from students.models import TARGETS, Learner

_REGIONS = {"Africa", "America", "Antarctica", "Arctic", "Asia", "Atlantic", "Australia", "Europe"}
_REGIONS |= {"Indian", "Pacific", "UTC"}


def _number(label: str, help_text: str, named: dict[int, str]) -> forms.TypedChoiceField:
    return forms.TypedChoiceField(
        label=label, help_text=help_text, choices=list(named.items()), coerce=int, show_hidden_initial=True
    )


class SettingsForm(forms.Form):
    """Each field carries what it showed, so that a page that was left open changes nothing back."""

    daily_minutes = _number(
        "Time a day",
        "Reviews come first. Those that do not fit wait for later days.",
        {minutes: f"{minutes} minutes" for minutes in choices.MINUTES}
        | {choices.MINUTES[-1]: f"As long as it takes, up to {choices.MINUTES[-1] // 60} hours"},
    )
    daily_new = _number(
        "New items a day",
        "Shared among your decks. Each new item brings reviews on the days after.",
        {count: f"Up to {count}" for count in choices.NEW_ITEMS}
        | {0: "None: only reviews", choices.NEW_ITEMS[-1]: f"As many as fit, up to {choices.NEW_ITEMS[-1]}"},
    )
    target = _number(
        "Target for recall",
        "An item comes back on the day when your chance of getting it right falls to this. "
        "A higher target means more reviews.",
        {},
    )
    time_zone = forms.ChoiceField(
        label="Time zone", show_hidden_initial=True, help_text="Each day begins at 4 in the morning."
    )

    def __init__(self, data: Any, today: Today, device_zone: str) -> None:
        learner = today.learner
        zone = today.calendar.zone if learner else device_zone or today.calendar.zone
        initial = {"daily_minutes": choices.daily_minutes(learner), "daily_new": choices.daily_new(learner)}
        super().__init__(data, initial=initial | {"target": target_of(learner), "time_zone": zone})
        self.fields["target"].choices = _targets(today)  # type: ignore[attr-defined]
        sent = self.data.get("time_zone", "")
        self.fields["time_zone"].choices = _zones(zone, device_zone, sent)  # type: ignore[attr-defined]

    def save(self, learner: Learner) -> None:
        for name in self.changed_data:
            setattr(learner, name, self.cleaned_data[name])
        learner.save(update_fields=self.changed_data)
        if "time_zone" in self.changed_data:  # the charts' days are counted anew
            rewritten.send(Learner, sessions=learner.sessions.all())


def _targets(today: Today) -> list[tuple[int, str]]:
    due = sum((course.schedule.due_in_a_week() for course in today.included), Counter[int]())
    return [
        (target, f"{target}%: {due[target]:,} due within a week" if due else f"{target}%")
        for target in TARGETS
    ]


def _zones(*also: str) -> list[tuple[str, str]]:
    """Those named after a place. The others are old aliases, which some browsers still give."""
    names = {name for name in zone_names() if name.partition("/")[0] in _REGIONS} | {*filter(is_zone, also)}
    return [(name, name.replace("_", " ")) for name in sorted(names)]
