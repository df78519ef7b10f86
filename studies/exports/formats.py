"""Every format of export, and the one way to start one."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

from django.utils import timezone
from django.utils.text import slugify

from cards.errors import InputError
from studies.exports.psych_ds import DataSet
from studies.exports.selection import Selection
from studies.exports.tables.layouts import datashop_table, pybkt_table
from studies.exports.tables.log import log_table, refusal_table, score_table
from studies.exports.tables.participants import participant_table
from studies.exports.tables.table import Table, as_csv, as_json_lines, as_tab_delimited
from studies.exports.tables.trials import trial_table

Content = tuple[int, Iterator[bytes]]
_MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "txt": "text/tab-separated-values; charset=utf-8",
    "jsonl": "application/jsonl",
    "zip": "application/zip",
}


class Format(NamedTuple):
    title: str
    description: str
    extension: str
    write: Callable[[Selection], Content]
    has_participants: bool = False

    @property
    def media_type(self) -> str:
        return _MEDIA_TYPES[self.extension]


def _csv(table: Table) -> Content:
    return table.rows, as_csv(table)


def _for_excel(selection: Selection) -> Content:
    rows, chunks = _csv(log_table(selection))
    return rows, chain([BOM_UTF8], chunks)


def _json_lines(selection: Selection) -> Content:
    table = log_table(selection)
    return table.rows, as_json_lines(table)


def _datashop(selection: Selection) -> Content:
    table = datashop_table(selection)
    return table.rows, as_tab_delimited(table)


def _psych_ds(selection: Selection) -> Content:
    data_set = DataSet(selection)
    return data_set.rows, data_set.chunks()


FORMATS = {
    "psych-ds": Format(
        "Psych-DS data set",
        "All the tables, with a codebook, the design, the decks and checksums.",
        "zip",
        _psych_ds,
        True,
    ),
    "csv": Format(
        "Log",
        "A row for each attempt at a card. It imports back.",
        "csv",
        lambda chosen: _csv(log_table(chosen)),
    ),
    "trials": Format(
        "Trials",
        "A row for each card, ready for analysis: factors, visit, block, exposure, lag and who counts.",
        "csv",
        lambda chosen: _csv(trial_table(chosen)),
    ),
    "participants": Format(
        "Participants",
        "A row for each person: status, scores, flags and answers to questions.",
        "csv",
        lambda chosen: _csv(participant_table(chosen)),
        True,
    ),
    "excel": Format("Log for Excel", "The log, marked so that Excel shows its accents.", "csv", _for_excel),
    "jsonl": Format("JSON Lines", "The log, as one JSON object a line.", "jsonl", _json_lines),
    "refusals": Format(
        "Refused guesses",
        "What was typed and turned down as not in the deck.",
        "csv",
        lambda chosen: _csv(refusal_table(chosen)),
    ),
    "scores": Format(
        "Synonym scores",
        "Every score, with those that a correction replaced.",
        "csv",
        lambda chosen: _csv(score_table(chosen)),
    ),
    "pybkt": Format(
        "pyBKT",
        "First attempts, right or wrong, under pyBKT's own column names.",
        "csv",
        lambda chosen: _csv(pybkt_table(chosen)),
    ),
    "datashop": Format(
        "DataShop",
        "Tab-delimited transactions.",
        "txt",
        _datashop,
    ),
}


class Export(NamedTuple):
    format: Format
    filename: str
    rows: int
    chunks: Iterator[bytes]


def start_export(selection: Selection, name: str) -> Export:
    """The rows are counted and the audit record is written now. The content is read as it is asked for."""
    if name not in FORMATS:
        raise InputError(f"There is no format {name[:40]!r}. There are: {', '.join(FORMATS)}.")
    chosen = FORMATS[name]
    if selection.recruiter_ids and not chosen.has_participants:
        raise InputError("Recruiter ids stay out of the log. Ask for them with participants or psych-ds.")
    rows, chunks = chosen.write(selection)
    selection.audit("export", format=name, rows=rows).save()
    stem = slugify(selection.cohort.name)[:60] if selection.cohort else ""
    what = {"csv": "log", "jsonl": "log", "excel": "log-excel"}.get(name, name)
    filename = f"{stem or 'melil'}-{what}-{timezone.now():%Y-%m-%d}-{rows}-rows.{chosen.extension}"
    return Export(chosen, filename, rows, chunks)
