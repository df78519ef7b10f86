"""Forms drawn from the settings of the design and the protocol, which do the checking."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import forms
from pydantic.fields import FieldInfo

from cards.settings import default_of, fields_of
from studies.design import files
from studies.design.lifecycle import LONGEST_NAME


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
        self.defaults = {}
        for name, setting in fields_of(part).items():
            if default_of(setting) is not None and (only is None or name in only):
                self.defaults[name] = setting.default
                self.fields[name] = _field(setting, (choices or {}).get(name))
                self.fields[name].show_hidden_initial = True

    def clean(self) -> dict[str, Any]:
        """A field left alone keeps what is stored now, so that an older tab undoes no later change."""
        for field in self:
            if field.html_initial_name in self.data and field.name not in self.changed_data:
                self.cleaned_data[field.name] = _as_posted(field.initial)
        return self.cleaned_data

    @property
    def changes(self) -> dict[str, Any]:
        """Only what differs from the defaults, which keeps a design file short."""
        given = self.cleaned_data.items()
        return {name: value for name, value in given if value != _as_posted(self.defaults[name])}


def _as_posted(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value


def _field(setting: FieldInfo, choices: Mapping[str, str] | None) -> forms.Field:
    def limit(name: str) -> Any:
        return next((getattr(each, name) for each in setting.metadata if hasattr(each, name)), None)

    default, choices = setting.default, limit("labels") if choices is None else choices
    common = {"label": setting.title, "help_text": setting.description or "", "initial": default}
    if choices is not None and isinstance(default, tuple):
        widget = forms.CheckboxSelectMultiple
        return forms.MultipleChoiceField(choices=choices.items(), required=False, widget=widget, **common)
    if choices is not None:
        return forms.ChoiceField(choices=choices.items(), **common)
    if isinstance(default, bool):
        return forms.BooleanField(required=False, **common)
    if isinstance(default, int | float):
        number = forms.IntegerField if isinstance(default, int) else forms.FloatField
        return number(min_value=limit("ge"), max_value=limit("le"), **common)
    if isinstance(default, tuple):
        return SharesField(**common) if default else LinesField(required=False, **common)
    # No `max_length`, with which a browser cuts a pasted text short in silence.
    lines = setting.json_schema_extra.get("lines") if isinstance(setting.json_schema_extra, dict) else None
    text = forms.Textarea({"rows": lines}) if lines else forms.TextInput()
    return forms.CharField(required=False, widget=text, **common)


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
