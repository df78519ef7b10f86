"""Forms drawn from the settings of the design and the protocol, which do the checking."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from django import forms
from django.utils.text import Truncator
from pydantic.fields import FieldInfo

from cards.blocks.citing import as_text
from cards.settings import fields_of
from studies.design.lifecycle import LONGEST_NAME

_CONFLICT = "This was changed to “{}” after you opened the page. Save again to replace that with yours."


class LinesField(forms.CharField):
    widget = forms.Textarea({"rows": 4})

    def prepare_value(self, value: Any) -> str:
        return "\n".join(value) if isinstance(value, list | tuple) else value

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


class NumberField(forms.FloatField):
    def prepare_value(self, value: Any) -> Any:
        return _as_text(value) if isinstance(value, float) else value


class SharesField(forms.CharField):
    def prepare_value(self, value: Any) -> str:
        return ", ".join(f"{share:g}" for share in value) if isinstance(value, list | tuple) else value

    def clean(self, value: Any) -> list[float]:
        try:
            return [float(share) for share in super().clean(value).replace(",", " ").split()]
        except ValueError:
            raise forms.ValidationError("Enter three numbers, such as 0.2, 0.4, 0.4.") from None


class SettingsForm(forms.Form):
    """The settings of a dataclass.

    A field that is left alone keeps what is stored now, so that an older tab undoes no later change.

    Attributes:
        defaults, stored: Each setting's, by name.
        shown: A digest of each as the page first had it. It goes to the browser and comes back.
    """

    def __init__(
        self,
        part: type,
        current: Mapping[str, Any],
        data: Any,
        *,
        prefix: str | None = None,
        only: Iterable[str] | None = None,
        choices: Mapping[str, Mapping[str, str]] | None = None,
        tables: Mapping[str, Callable[..., forms.Field]] | None = None,
    ) -> None:
        """`choices` supplies those that depend on who is asking. A table needs its field, in `tables`."""
        super().__init__(data, initial=dict(current), prefix=prefix)
        self.defaults: dict[str, Any] = {}
        for name, setting in fields_of(part).items():
            if only is not None and name not in only:
                continue
            if tables and name in tables:
                self.defaults[name], self.fields[name] = {}, tables[name](label=setting.title)
            elif not setting.default_factory:
                self.defaults[name] = _as_posted(setting.default)
                self.fields[name] = _field(setting, (choices or {}).get(name))
        self.stored = {name: _as_posted(current.get(name, each)) for name, each in self.defaults.items()}
        posted = data.get(self.add_prefix("shown"), "") if self.is_bound else None
        self.shown = (
            {name: _digest(each) for name, each in self.stored.items()}
            if posted is None
            else dict(each.partition(":")[::2] for each in posted.split())
        )

    def add_setting(self, name: str, field: forms.CharField) -> None:
        """A text that the dataclass does not have."""
        self.fields[name], self.defaults[name], self.stored[name] = field, "", self.initial.get(name, "")
        if not self.is_bound:
            self.shown[name] = _digest(self.stored[name])

    @property
    def shown_input(self) -> str:
        listed = " ".join(f"{name}:{digest}" for name, digest in self.shown.items())
        return forms.HiddenInput().render(self.add_prefix("shown"), listed)

    def clean(self) -> dict[str, Any]:
        for name in self.shown.keys() & self.stored.keys():
            # An option that was renamed meanwhile is no choice now, and may still have been left alone.
            typed, stored = _digest(self.cleaned_data.get(name, self[name].data)), _digest(self.stored[name])
            if typed == self.shown[name]:
                self.errors.pop(name, None)
                self.cleaned_data[name] = self.stored[name]
            elif stored not in (self.shown[name], typed):
                self.add_error(name, _CONFLICT.format(Truncator(_as_text(self.stored[name])).chars(200)))
                self.shown[name] = stored
        return self.cleaned_data

    @property
    def changes(self) -> dict[str, Any]:
        """Only what differs from the defaults, which keeps a design file short."""
        given = {name: self.cleaned_data[name] for name in self.defaults}
        return {name: value for name, value in given.items() if value != self.defaults[name]}


def _as_posted(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value


def _as_text(value: Any) -> str:
    """The same for a value that is stored and for one that has been through a browser."""
    if isinstance(value, Mapping):
        return "\n".join(f"{name}: {_as_text(value[name])}" for name in sorted(value))
    if isinstance(value, list | tuple):
        return "\n".join(map(_as_text, value))
    text = "" if value is None else as_text(value).replace("\r\n", "\n")
    return text.removesuffix(".0") if isinstance(value, float) else text


def _digest(value: Any) -> str:
    return hashlib.sha256(_as_text(value).encode(errors="replace")).hexdigest()[:12]


def _field(setting: FieldInfo, choices: Mapping[str, str] | None) -> forms.Field:
    def limit(name: str) -> Any:
        return next((getattr(each, name) for each in setting.metadata if hasattr(each, name)), None)

    default, choices = setting.default, limit("labels") if choices is None else choices
    common: dict[str, Any] = {
        "label": setting.title,
        "help_text": setting.description or "",
        "initial": default,
    }
    if choices is not None and isinstance(default, tuple):
        widget = forms.CheckboxSelectMultiple
        common["help_text"] = common["help_text"].removeprefix("One a line.")
        return forms.MultipleChoiceField(choices=choices.items(), required=False, widget=widget, **common)
    if choices is not None:
        return forms.ChoiceField(choices=choices.items(), required="" not in choices, **common)
    if isinstance(default, bool):
        return forms.BooleanField(required=False, **common)
    if isinstance(default, int | float | None):
        number = NumberField if isinstance(default, float) else forms.IntegerField
        return number(min_value=limit("ge"), max_value=limit("le"), required=default is not None, **common)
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
