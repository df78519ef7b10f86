"""The form of a part of the outline: any setting may be taken from elsewhere, and rare ones are folded."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from django import forms

from cards.blocks.citing import Citing, is_cite, may_cite
from cards.settings import fields_of
from studies.pages.forms import SettingsForm
from studies.pages.offers import Offers

ANY = "*"  # any value but empty and 0, as design.js reads it


class Need(NamedTuple):
    """A setting matters only where one of the fields `among` has one of these `values`. Spaces part both."""

    among: str
    values: str = ANY


class Setting(NamedTuple):
    """How one is drawn: its `field`, the menu of its `source` or of what it may `insert`, and its `need`."""

    field: forms.BoundField
    source: forms.BoundField | None
    insert: Mapping[str, str]
    need: Need | None


class PartForm(SettingsForm):
    """`common` are the settings that stand in the open, in their order. So does any that is in use."""

    def __init__(
        self,
        part: type,
        current: Mapping[str, Any],
        data: Any,
        offers: Offers,
        *,
        common: Sequence[str],
        needs: Mapping[str, Need],
        by_item: Collection[str],
        **more: Any,
    ) -> None:
        super().__init__(part, current, data, **more)
        self._common, self._inserts = common, {}
        # Nothing that is in use is hidden.
        self._needs = {
            name: need for name, need in needs.items() if name in self.fields and not self._is_set(name)
        }
        for name in list(self.fields) if issubclass(part, Citing) else ():
            field, stored = self.fields[name], self.stored[name]
            cites = offers.citable(field, by_item=name in by_item, in_turn=name == "lag")
            if isinstance(field.widget, forms.Textarea):
                self._inserts[name] = cites
            elif may_cite(name, fields_of(part)[name]) and (cites or is_cite(stored)):
                self._add_source(name, cites)

    def _add_source(self, name: str, cites: Mapping[str, str]) -> None:
        source, choices = f"{name}_from", {"": "Set here", **cites}
        if is_cite(stored := self.stored[name]):
            choices.setdefault(stored, f"The value {stored[1:-1]}")
            self.initial.update({source: stored, name: self.defaults[name]})
        widget = forms.Select({"class": "source", "aria-label": f"Source of “{self.fields[name].label}”"})
        self.fields[source] = forms.ChoiceField(choices=choices.items(), required=False, widget=widget)

    def clean(self) -> dict[str, Any]:
        for name in self.defaults:
            if is_cite(cite := self.data.get(self.add_prefix(f"{name}_from"))):
                self.errors.pop(name, None)
                self.errors.pop(f"{name}_from", None)  # a name that has gone is a fault of the draft
                self.cleaned_data[name] = cite
        super().clean()
        for name, need in self._needs.items():
            if not any(_meets(self.cleaned_data.get(each), need) for each in need.among.split()):
                self.errors.pop(name, None)
                self.cleaned_data[name] = self.defaults[name]
        return self.cleaned_data

    @property
    def open_settings(self) -> list[Setting]:
        further = (name for name in self.defaults if self._is_set(name) or name in self.errors)
        names = [name for name in self._common if name in self.fields]
        return [self._setting(name) for name in dict.fromkeys([*names, *further])]

    @property
    def folded_settings(self) -> list[Setting]:
        in_the_open = {each.field.name for each in self.open_settings}
        return [self._setting(name) for name in self.defaults if name not in in_the_open]

    def _is_set(self, name: str) -> bool:
        return self.stored[name] != self.defaults[name]

    def _setting(self, name: str) -> Setting:
        source = self[f"{name}_from"] if f"{name}_from" in self.fields else None
        return Setting(self[name], source, self._inserts.get(name, {}), self._needs.get(name))


def _meets(value: Any, need: Need) -> bool:
    if need.values == ANY:
        return bool(value)
    return is_cite(value) or value in need.values.split()
