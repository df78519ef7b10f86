from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from django import forms

from studies.prolific.client import ProlificProject
from studies.prolific.drafts import DEVICES
from studies.schema import MOST_PLACES
from studies.visit_schema import MOST_MONEY


class OfferForm(forms.Form):
    """The figures of a draft. The command checks its flags with this too."""

    places = forms.IntegerField(min_value=1, max_value=MOST_PLACES, help_text="You can add more later.")
    reward = forms.DecimalField(
        min_value=Decimal("0.01"),
        max_value=MOST_MONEY,
        decimal_places=2,
        help_text="For each person, in your workspace's currency, such as 2.50.",
    )
    minutes = forms.IntegerField(min_value=1, max_value=24 * 60, help_text="How long it takes most people.")


class ProlificDraftForm(OfferForm):
    """A draft as its page asks for it."""

    description = forms.CharField(
        max_length=10_000,
        widget=forms.Textarea({"rows": 6}),
        help_text="People read this on Prolific before they accept.",
    )
    devices = forms.MultipleChoiceField(
        choices=[(each, each.title()) for each in DEVICES], widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, projects: Sequence[ProlificProject], *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if len(projects) > 1:
            choices = [("", "Choose…"), *((each.project, each.title) for each in projects)]
            self.fields["project"] = forms.ChoiceField(choices=choices, help_text="Its workspace pays.")
