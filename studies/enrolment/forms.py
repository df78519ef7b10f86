from collections.abc import Iterable
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator

from studies.schema import Question

LONGEST_ANSWER = 5000


class QuestionsForm(forms.Form):
    """A study's own questions.

    Field names carry a prefix, so that no question's name collides with the page's own fields.
    """

    prefix = "q"

    def __init__(self, questions: Iterable[Question], data: Any = None) -> None:
        super().__init__(data, label_suffix="")
        self.fields = {question.name: _field(question) for question in questions}

    @property
    def answers(self) -> dict[str, Any]:
        given = {name: value for name, value in self.cleaned_data.items() if value not in ("", None)}
        return {
            name: int(value) if isinstance(value, float) and value.is_integer() else value
            for name, value in given.items()
        }


def _field(question: Question) -> forms.Field:
    label = question.text if question.required else f"{question.text} (optional)"
    common: dict[str, Any] = {"label": label, "required": question.required}
    if question.kind == "choice":
        choices = [(each, each) for each in question.options]
        return forms.ChoiceField(choices=choices, widget=forms.RadioSelect, **common)
    if question.kind == "number":
        return forms.FloatField(validators=[MinValueValidator(-1e15), MaxValueValidator(1e15)], **common)
    rows = 1 if question.accept else 3
    return forms.CharField(
        max_length=LONGEST_ANSWER, widget=forms.Textarea({"rows": rows, "dir": "auto"}), **common
    )
