import re
from typing import Any

from django import forms
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User

from cards.models import StoredDeck
from cards.store import readable_decks
from cards.text import normalise
from practice.models import Classroom
from practice.styles import offered_policies
from students.models import TARGETS

_TURNS_TEXT_ROUND = re.compile("[\u202a-\u202e\u2066-\u2069]")


class VisibleNameField(forms.CharField):
    """One line that can be seen, since it is the text of links, and that leaves the text around it alone."""

    def to_python(self, value: Any) -> str:
        name = " ".join(_TURNS_TEXT_ROUND.sub("", super().to_python(value) or "").split())
        return name if normalise(name) else ""


class StyleForm(forms.Form):
    policy = forms.ChoiceField(
        label="How cards are picked", choices=lambda: offered_policies().items(), widget=forms.RadioSelect
    )
    typing = forms.BooleanField(
        label="Ask me to type answers",
        required=False,
        help_text="Typing is harder than choosing, and teaches more.",
    )
    flips = forms.BooleanField(
        label="Flip every card instead, and let me grade myself",
        required=False,
        help_text="Otherwise a card is flipped only where its answer is too long, or cannot be typed.",
    )


class TargetForm(forms.Form):
    target = forms.TypedChoiceField(
        choices=[(target, f"{target}%") for target in TARGETS],
        coerce=int,
        # So that a page which was open before the target changed does not change it back.
        show_hidden_initial=True,
    )


class SignUpForm(UserCreationForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].help_text = "Letters, digits and @ . + - _ only. We ask for no email address."
        self.fields["username"].widget.attrs.pop("autofocus", None)  # it would skip what the page explains
        explain_passwords(self.fields["password1"], self.fields["password2"])


def explain_passwords(first: forms.Field, again: forms.Field) -> None:
    first.help_text = "At least 8 characters, and not a common password."
    again.label, again.help_text = "Password again", ""


class ClassForm(forms.Form):
    name = VisibleNameField(
        label="Name of the class", max_length=200, help_text="Learners see it when they join."
    )
    deck = forms.ModelChoiceField(StoredDeck.objects.none(), to_field_name="name", empty_label=None)

    def __init__(self, teacher: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["deck"].queryset = readable_decks(teacher)  # type: ignore[attr-defined]


class AddDeckForm(forms.Form):
    deck = forms.ModelChoiceField(
        StoredDeck.objects.none(),
        label="Add a deck",
        to_field_name="name",
        empty_label=None,
        help_text="You will see the sittings that your learners begin on it from now on. Their home page "
        "lists it among the class’s decks.",
    )

    def __init__(self, teacher: User, classroom: Classroom, data: Any = None) -> None:
        super().__init__(data)
        self.decks = readable_decks(teacher).exclude(classrooms=classroom)
        self.fields["deck"].queryset = self.decks  # type: ignore[attr-defined]


class PasswordCheckForm(forms.Form):
    password = forms.CharField(
        label="Your password", strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user

    def clean_password(self) -> str:
        if not self.user.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError("That is not your password. Nothing was deleted.")
        return ""
