"""Fields for the settings that are tables: filters, a condition's values, and a factor's further columns."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from django import forms

from cards.blocks.citing import as_text
from cards.blocks.filters import texts
from cards.settings import MOST_LINES

NOT = "!"


class Row(NamedTuple):
    """One line of a table: a `name` and its `value`, which in a filter may be unwanted by its `sign`."""

    name: str = ""
    sign: str = ""
    value: str = ""


class RowsWidget(forms.Widget):
    use_fieldset = True

    def __init__(self, template_name: str, names: Sequence[str]) -> None:
        super().__init__()
        self.template_name, self.names = template_name, names

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[Row]:
        names, signs, values = (data.getlist(f"{name}-{each}") for each in Row._fields)
        rows = zip(names, signs or [""] * len(names), values, strict=False)
        return [Row(*map(str.strip, row)) for row in rows if row[0].strip() or row[2].strip()]

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        rows = value or [Row()]
        names = dict.fromkeys(filter(None, [*self.names, *(row.name for row in rows)]))
        return {"field": name, "rows": rows, "names": names}


class TableField(forms.Field):
    """`names` are those that it suggests."""

    template: str
    help: str

    def __init__(self, names: Sequence[str] = (), *, label: str) -> None:
        super().__init__(
            label=label, required=False, help_text=self.help, widget=RowsWidget(self.template, names)
        )

    def prepare_value(self, value: Any) -> list[Row]:
        if not isinstance(value, Mapping):
            return value
        return [row for name, each in value.items() for row in self.rows(name, each)]

    def clean(self, value: list[Row]) -> dict[str, Any]:
        if len(value) > MOST_LINES:
            raise forms.ValidationError(f"There can be at most {MOST_LINES} lines here.")
        by_name: dict[str, list[Row]] = {}
        for row in value:
            if not row.name:
                raise forms.ValidationError(f"Say what “{row.value[:40]}” is a value of, or clear it.")
            by_name.setdefault(row.name, []).append(row)
        return {name: self.entry(rows) for name, rows in by_name.items()}

    def rows(self, name: str, value: Any) -> list[Row]:
        return [Row(name, "", "\n".join(_texts(value)))]

    def entry(self, rows: list[Row]) -> Any:
        if len(rows) > 1:
            raise forms.ValidationError(f"Two lines are both called “{rows[0].name[:40]}”.")
        return _typed(rows[0].value)


class FilterField(TableField):
    template = "studies/edit/_filter.html"
    help = "Two lines on one column allow either value. 1..3 is a range."

    def rows(self, name: str, value: Any) -> list[Row]:
        return [Row(name, NOT * each.startswith(NOT), each.removeprefix(NOT)) for each in _texts(value)]

    def entry(self, rows: list[Row]) -> Any:
        values = [_typed(NOT * bool(row.sign) + row.value) for row in rows]
        return values if len(values) > 1 else values[0]


class ValuesField(TableField):
    template = "studies/edit/_values.html"
    help = "What differs between conditions, such as gap and 7. Settings that a value fits then offer it."


class LevelsField(TableField):
    template = "studies/edit/_columns.html"
    help = "Each has one value for each level, one a line. Settings that a column fits then offer it."

    def entry(self, rows: list[Row]) -> Any:
        super().entry(rows)
        return [_typed(line.strip()) for line in rows[0].value.splitlines()]


def _texts(value: Any) -> list[str]:
    return texts(tuple(value) if isinstance(value, list) else value)


def _typed(text: str) -> str | float:
    """As a design file would have it, where that changes nothing of how it reads."""
    for kind in (int, float):
        try:
            number = kind(text)
        except ValueError:
            continue
        if as_text(number) == text and abs(number) < 1e15 and not text.endswith(".0"):
            return number
    return {"true": True, "false": False}.get(text, text)
