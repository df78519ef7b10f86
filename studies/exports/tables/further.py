"""A selection's own columns: its studies' factors and values, its decks' columns, and what imports kept."""

import json
from collections.abc import Callable, Iterable
from functools import cache, lru_cache, partial

from cards import store
from students.logs import further
from students.logs.further import CONDITION, FACTOR, ITEM, OTHER, SOURCES
from students.models import Session
from studies.exports.selection import Selection
from studies.exports.tables.table import Column
from studies.models import Study

_ROWS_REMEMBERED, _DECKS_REMEMBERED = 4096, 8  # chosen by judgement
_IMPORTED = {
    FACTOR: "The item's level of a factor",
    CONDITION: "A value of the condition",
    ITEM: "A column of the deck",
    OTHER: "Another column",
}


class FurtherColumns:
    """All are text. Where several studies or decks have a column, the first one describes it.

    Attributes:
        columns: In the order of their sources.
    """

    def __init__(self, selection: Selection) -> None:
        load, sessions = lru_cache(_DECKS_REMEMBERED)(store.load), selection.sessions.order_by()
        used = set(sessions.values_list("cohort", "deck_version").distinct())
        cohorts = {cohort for cohort, _ in used}
        studies = [each for each in selection.studies if selection.cohort or each.cohort_id in cohorts]
        self._item_cells = further.cached_item_cells(load)
        self._item_names = cache(lambda version: _by_heading(further.item_columns(load(version))))
        self._factors = {study.cohort_id: _by_heading(factor_names(study)) for study in studies}
        self._values = {study.cohort_id: condition_values(study) for study in studies}
        self._row = lru_cache(_ROWS_REMEMBERED)(self._cells)

        described = [each for study in studies for each in (*_factors(study), *value_columns(study))]
        for version in sorted({version for _, version in used}):
            described += map(_item_column, self._item_names(version).items())
        kept = sessions.filter(origin__has_key="columns").values_list("origin__columns", flat=True)
        described += map(_imported, sorted({name for names in kept.distinct() for name in names}))
        by_name = {column.name: column for column in reversed(described)}
        # Sorted, so that a log has the same header on a site that imported it.
        self._names = sorted(by_name, key=lambda name: (SOURCES.index(name.partition("_")[0]), name))
        self.columns = [by_name[name] for name in self._names]

    def of(self, session: Session) -> Callable[[str, str | None], tuple[str, ...]]:
        """Gives an event's cells, from its item's id and its particulars as JSON."""
        study = session.cohort_id if session.cohort_id in self._values else None
        condition = session.condition if study else ""
        return partial(self._row, session.deck_version_id, study, condition)

    def _cells(
        self, version: int, study: int | None, condition: str, item: str, particulars: str | None
    ) -> tuple[str, ...]:
        own = json.loads(particulars or "{}")
        if study:
            names = self._item_names(version) | self._factors[study]
            own = {names.get(heading): cell for heading, cell in own.items()}
            own |= self._values[study].get(condition, {})
        cells = self._item_cells(version, item) | own
        return tuple(cells.get(name, "") for name in self._names)


def condition_values(study: Study) -> dict[str, dict[str, str]]:
    """By condition, and then by column."""
    names = _by_heading(_value_names(study))
    return {
        each.name: {names[heading]: _spelled(value) for heading, value in each.values.items()}
        for each in study.design.conditions
    }


def value_columns(study: Study) -> Iterable[Column]:
    values = condition_values(study)
    for name, heading in _value_names(study).items():
        each = "; ".join(f"{own[name]} in {condition}" for condition, own in values.items() if name in own)
        yield Column(name, "text", f"The condition's value of “{heading}”: {each}.")


def _factors(study: Study) -> Iterable[Column]:
    names = _by_heading(factor_names(study))
    for factor in study.design.within:
        how = "by a Latin square across people" if factor.assign == "latin" else "at random for each person"
        levels = "; ".join(factor.levels)
        yield Column(
            names[factor.name], "text", f"The item's level of “{factor.name}”, dealt {how}. Levels: {levels}."
        )
        for heading in factor.sets:
            pairs = zip(factor.columns[heading], factor.levels, strict=True)
            each = "; ".join(f"{value} at {level}" for value, level in pairs)
            yield Column(
                names[heading], "text", f"“{heading}”, as the factor “{factor.name}” sets it: {each}."
            )


def factor_names(study: Study) -> dict[str, str]:
    return further.column_names(FACTOR, (name for each in study.design.within for name in each.columns))


def _value_names(study: Study) -> dict[str, str]:
    return further.column_names(CONDITION, (name for each in study.design.conditions for name in each.values))


def _item_column(named: tuple[str, str]) -> Column:
    heading, name = named
    return Column(name, "text", f"The deck's column “{heading}”. Of a list used in turn, this card's value.")


def _imported(name: str) -> Column:
    return Column(name, "text", f"{_IMPORTED[name.partition('_')[0]]}, as the imported file had it.")


def _by_heading(names: dict[str, str]) -> dict[str, str]:
    return {heading: name for name, heading in names.items()}


def _spelled(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
