"""The teacher's form for homework."""

from datetime import date, datetime, timedelta
from typing import Any

from django import forms

from cards.deck import RECOGNITION
from cards.errors import InputError
from cards.skills import skill
from practice.assignments import dates
from practice.assignments.goals import DRILL, GOALS, TWICE
from practice.assignments.preview import HomeworkPreview, preview_of
from practice.assignments.setting import MOST_ITEMS, items_of
from practice.courses import directions_of
from practice.forms import VisibleNameField
from practice.models import Assignment
from practice.parts import Part, offered
from students.days import Calendar


class AssignmentForm(forms.Form):
    """Fills in `assignment`, which has its class and deck. Once it `is_fixed`, only its name and date."""

    part = forms.CharField(label="Part of the deck", required=False, strip=False, widget=forms.Select)
    sample = forms.IntegerField(
        label="Only so many of them",
        required=False,
        min_value=1,
        max_value=MOST_ITEMS,
        help_text="Drawn at random, and the same for everyone. Leave it empty for all.",
    )
    direction = forms.ChoiceField(widget=forms.RadioSelect)
    goal = forms.ChoiceField(
        choices=[(name, goal.label) for name, goal in GOALS.items() if name != DRILL],
        widget=forms.RadioSelect,
    )
    due_on = forms.DateField(label="Due", widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))
    title = VisibleNameField(
        label="Name", max_length=120, required=False, help_text="Leave it empty to name it after the part."
    )

    def __init__(self, assignment: Assignment, calendar: Calendar, now: datetime, data: Any = None) -> None:
        self.assignment, self.calendar, self.today = assignment, calendar, calendar.day_of(now)
        self._part = Part.from_json(assignment.part)
        initial = {
            "part": self._part.value,
            "sample": assignment.sample,
            "direction": assignment.direction or RECOGNITION,
            "goal": assignment.goal or TWICE,
            "due_on": assignment.due_on or dates.usual_date(calendar, now),
            "title": "" if assignment.title == self._usual_title(self._part) else assignment.title,
        }
        super().__init__(data, initial=initial)
        place = calendar.zone.rpartition("/")[2].replace("_", " ")
        on_time = f"Work is on time until 4 the next morning, {place} time."
        self.fields["due_on"].help_text = f"{on_time} Later work is accepted, and marked late."
        self.has_begun = bool(assignment.pk) and assignment.sittings.exists()
        self.is_fixed = self.has_begun or assignment.is_untaught or assignment.goal == DRILL
        if self.is_fixed:
            self.fields = {name: self.fields[name] for name in ("due_on", "title")}
        else:
            self.fields["direction"].choices = self._directions()  # type: ignore[attr-defined]
            self.fields["part"].widget.choices = self._parts()

    def _directions(self) -> list[tuple[str, str]]:
        stored, choices = self.assignment.deck.latest, []
        for direction in directions_of(self.assignment.deck):
            label, item = skill(stored, direction).capitalize(), stored.facing(direction).items[0]
            if item.is_in_words and item.can_be_offered and len(item.prompt) <= 40:
                label += f": from “{item.prompt}” to “{item.answer}”"
            choices.append((direction, label))
        return choices

    def _parts(self) -> list[tuple[str, Any]]:
        deck = self.assignment.deck.latest
        groups = [
            (group.name, [(offer.part.value, f"{offer.label} ({offer.size:,})") for offer in group.offers])
            for group in offered(deck)
        ]
        choices: list[tuple[str, Any]] = [("", f"{Part().label} ({len(deck.training):,})")]
        # The deck may no longer offer the one that was set.
        if self._part.value not in ("", *(value for _, options in groups for value, _ in options)):
            choices.append((self._part.value, self._part.label))
        return choices + groups

    def clean_part(self) -> Part:
        try:
            return Part.from_value(self.cleaned_data["part"])
        except InputError as error:
            raise forms.ValidationError(str(error)) from None

    def clean_due_on(self) -> date:
        due: date = self.cleaned_data["due_on"]
        if due != self.assignment.due_on:
            if due < self.today:
                raise forms.ValidationError("That day has passed. Choose today or a later one.")
            if due > self.today + timedelta(days=dates.FURTHEST_DAYS):
                raise forms.ValidationError("That is more than a year away. Check the year.")
        return due

    def clean(self) -> None:
        if self.is_fixed:
            # The form was opened before a pupil began. Saying nothing would pass for having changed it.
            if any(self.data.get(name, value) != value for name, value in self._as_set().items()):
                self.add_error(
                    None, "A learner has begun it meanwhile, so only its name and date can change."
                )
        elif preview := self.preview():
            if not preview.items:
                self.add_error("part", "That part has no items now. Choose another.")
            elif preview.is_too_large:
                message = f"Homework can have {MOST_ITEMS} items. Choose a smaller part, or only so many."
                self.add_error("sample", message)

    def _as_set(self) -> dict[str, str]:
        return {name: str(self.initial[name] or "") for name in ("part", "sample", "direction", "goal")}

    def preview(self) -> HomeworkPreview | None:
        """None while a field that it needs is wrong."""
        if not (chosen := self._what()):
            return None
        deck = self.assignment.deck.latest.facing(chosen["direction"])
        return preview_of(deck, chosen["items"], GOALS[chosen["goal"]])

    def _what(self) -> dict[str, Any] | None:
        """The fields of an assignment that say what it asks."""
        given: dict[str, Any] = {**self.initial, "part": self._part}
        if self.is_bound and not self.is_fixed:
            if not self.errors.keys().isdisjoint(("direction", "goal")) or "part" not in self.cleaned_data:
                return None
            given = self.cleaned_data
        part, sample, direction = given["part"], given.get("sample"), given["direction"]
        old = self.assignment
        # A new date must not bring in the items that the deck has gained since.
        is_same = old.pk and (part, sample, direction) == (self._part, old.sample, old.direction)
        items = old.items if is_same else items_of(part, old.deck.latest.facing(direction), sample)
        asked = {"part": part.to_json(), "sample": sample, "direction": direction, "goal": given["goal"]}
        return asked | {"items": items}

    def _usual_title(self, part: Part) -> str:
        return self.assignment.deck.title[:120] if part.is_whole else part.label

    def save(self) -> Assignment:
        assignment, given = self.assignment, self.cleaned_data
        if given["due_on"] != assignment.due_on:
            assignment.due_on, assignment.time_zone = given["due_on"], self.calendar.zone
        vars(assignment).update(self._what() or {})
        assignment.title = given["title"] or self._usual_title(Part.from_json(assignment.part))
        assignment.save()
        return assignment
