"""Forms drawn from the dataclasses of the design and the protocol, which also do the checking."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

from django import forms
from django.core.validators import MaxLengthValidator

from studies.design import files
from studies.design.lifecycle import LONGEST_NAME
from studies.design.settings import LONGEST_LINE, default_of


class LinesField(forms.CharField):
    widget = forms.Textarea({"rows": 4})

    def prepare_value(self, value: Any) -> str:
        return "\n".join(value) if isinstance(value, list | tuple) else value

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


class SharesField(forms.CharField):
    def prepare_value(self, value: Any) -> str:
        return ", ".join(f"{share:g}" for share in value) if isinstance(value, list | tuple) else value

    def clean(self, value: Any) -> list[float]:
        try:
            return [float(share) for share in super().clean(value).replace(",", " ").split()]
        except ValueError:
            raise forms.ValidationError("Enter three numbers, such as 0.2, 0.4, 0.4.") from None


class SettingsForm(forms.Form):
    """The plain settings of a dataclass. `choices` supplies those that depend on who is asking."""

    def __init__(
        self,
        part: type,
        current: Mapping[str, Any],
        data: Any,
        *,
        prefix: str | None = None,
        only: Iterable[str] | None = None,
        choices: Mapping[str, Mapping[str, str]] | None = None,
    ) -> None:
        super().__init__(data, initial=dict(current), prefix=prefix)
        plain = [
            each for each in fields(part) if default_of(each) is not None and "most" not in each.metadata
        ]
        self.defaults = {each.name: each.default for each in plain if only is None or each.name in only}
        for each in plain:
            if each.name in self.defaults:
                offered = (choices or {}).get(each.name, each.metadata.get("choices"))
                self.fields[each.name] = _field(each.default, each.metadata, offered)

    @property
    def changes(self) -> dict[str, Any]:
        """Only what differs from the defaults, which keeps a design file short."""
        usual = {
            name: list(value) if isinstance(value, tuple) else value for name, value in self.defaults.items()
        }
        return {name: value for name, value in self.cleaned_data.items() if value != usual[name]}


def _field(default: Any, about: Mapping[str, Any], choices: Any) -> forms.Field:
    common = {"label": about["label"], "help_text": about.get("help", ""), "initial": default}
    if choices is not None:
        pairs = list(choices.items() if isinstance(choices, Mapping) else zip(choices, choices, strict=True))
        if isinstance(default, tuple):
            widget = forms.CheckboxSelectMultiple
            return forms.MultipleChoiceField(choices=pairs, required=False, widget=widget, **common)
        return forms.ChoiceField(choices=pairs, **common)
    if isinstance(default, bool):
        return forms.BooleanField(required=False, **common)
    if "range" in about:
        number = forms.IntegerField if isinstance(default, int) else forms.FloatField
        return number(min_value=about["range"][0], max_value=about["range"][1], **common)
    if isinstance(default, tuple):
        return SharesField(**common) if default else LinesField(required=False, **common)
    # Not `max_length`, with which a browser cuts a pasted text short in silence.
    longest = about.get("longest", LONGEST_LINE)
    text = forms.Textarea({"rows": about["lines"]}) if "lines" in about else forms.TextInput()
    return forms.CharField(required=False, widget=text, validators=[MaxLengthValidator(longest)], **common)


class NameForm(forms.Form):
    name = forms.CharField(
        max_length=LONGEST_NAME, help_text="For you and your exports. Participants never see it."
    )


class NewStudyForm(NameForm):
    template = forms.ChoiceField(
        label="Start from",
        choices=list(files.TEMPLATES.items()),
        initial="paper",
        widget=forms.RadioSelect,
        required=False,
    )
    file = forms.FileField(
        label="Or from a design file",
        required=False,
        help_text="A TOML file, as a study's Design page gives.",
    )
