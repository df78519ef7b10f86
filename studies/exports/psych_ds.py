"""A data set to share: a zip in the Psych-DS layout (https://psych-ds.github.io), written as it is sent."""

import io
import json
import re
import zipfile
from collections.abc import Iterable, Iterator
from hashlib import sha256
from importlib.metadata import version
from typing import Any

from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.text import slugify

from cards import store
from cards.exporting import deck_csv
from cards.models import DeckVersion
from students.logs.importing.decks import version_id
from studies.design.files import to_toml
from studies.exports.scripts import scripts
from studies.exports.selection import Selection
from studies.exports.tables.log import log_table, refusal_table, score_table
from studies.exports.tables.participants import participant_table
from studies.exports.tables.table import Column, Table, as_csv
from studies.exports.tables.trials import trial_table
from studies.models import Withdrawal

FORMAT_VERSION = 1
_CODEBOOK = tuple(Column(name, "text", "") for name in ("file", "column", "type", "description"))


class DataSet:
    def __init__(self, selection: Selection) -> None:
        self.selection, self.created = selection, timezone.now().replace(microsecond=0)
        self.name = selection.cohort.name if selection.cohort else "Melil"
        stem = re.sub("[^a-z0-9]", "", slugify(self.name))[:40] or "melil"
        log = log_table(selection)
        tables = {"log": log, "trials": trial_table(selection), "participants": participant_table(selection)}
        further = {"refusals": refusal_table(selection), "scores": score_table(selection)}
        tables |= {what: table for what, table in further.items() if table.rows}
        self.tables = {
            f"data/study-{stem}_description-{what}_data.csv": each for what, each in tables.items()
        }
        self.rows = log.rows
        self.analysed = [each for each in selection.studies if selection.cohort and not each.is_draft]

    def chunks(self) -> Iterator[bytes]:
        pipe, checksums = _Pipe(), dict[str, str]()
        with zipfile.ZipFile(pipe, "w") as archive:
            for path, content in self._files(checksums):
                entry = zipfile.ZipInfo(path, self.created.timetuple()[:6])
                entry.compress_type, entry.external_attr = zipfile.ZIP_DEFLATED, 0o100644 << 16
                digest = sha256()
                with archive.open(entry, "w", force_zip64=path in self.tables) as member:
                    for chunk in content:
                        member.write(chunk)
                        digest.update(chunk)
                        yield from pipe.drain()
                checksums[path] = digest.hexdigest()
        yield from pipe.drain()

    def _files(self, checksums: dict[str, str]) -> Iterator[tuple[str, Iterable[bytes]]]:
        """`checksums` fills as the files are written, so those that list it come last."""
        decks = self._decks()
        context = {"set": self, "version": version("melil"), "log": next(iter(self.tables)), "decks": decks}
        yield "README.md", [render_to_string("exports/data_set.md", context).encode()]
        yield "dataset_description.json", _json(self._description())
        for path, table in self.tables.items():
            yield path, as_csv(table)
        for study in self.analysed:
            trials = next(path for path in self.tables if path.endswith("-trials_data.csv"))
            yield from ((f"analysis/{name}", [text.encode()]) for name, text in scripts(study, trials))
        entries = [(path, *column) for path, table in self.tables.items() for column in table.columns]
        yield "documentation/codebook.csv", as_csv(Table(_CODEBOOK, len(entries), [entries]))
        for path, pk in decks.items():
            yield path, [deck_csv(store.load(pk)).encode()]
        for study in self.selection.studies:
            folder = f"materials/study-{study.pk}-{slugify(study.name)}".rstrip("-")
            yield f"{folder}/design.toml", [to_toml(study.design, shareable=True).encode()]
            protocols = {condition.name: condition.protocol for condition in study.conditions.all()}
            yield f"{folder}/protocols.json", _json(protocols)
        yield "manifest.json", _json(self._manifest(checksums))
        yield "SHA256SUMS", ["".join(f"{digest}  {path}\n" for path, digest in checksums.items()).encode()]

    def _decks(self) -> dict[str, int]:
        used = {*self.selection.sessions.values_list("deck_version", flat=True).distinct()}
        used |= {each.deck_version_id for study in self.selection.studies for each in study.conditions.all()}
        versions = (
            DeckVersion.objects.filter(pk__in=used).select_related("deck").defer("content").order_by("pk")
        )
        return {f"materials/decks/{version_id(each)}/{each.deck.name}.csv": each.pk for each in versions}

    def _description(self) -> dict[str, Any]:
        columns: dict[str, Column] = {}
        for table in self.tables.values():
            columns |= {column.name: column for column in table.columns if column.name not in columns}
        return {
            "@context": "https://schema.org/",
            "@type": "Dataset",
            "name": self.name,
            "description": f"{self.rows:,} responses to flash cards, exported by Melil {version('melil')}.",
            "dateCreated": self.created.isoformat(),
            "variableMeasured": [
                {"@type": "PropertyValue", "name": name, "description": column.description}
                for name, column in columns.items()
            ],
        }

    def _manifest(self, checksums: dict[str, str]) -> dict[str, Any]:
        files: dict[str, dict[str, Any]] = {path: {"sha256": digest} for path, digest in checksums.items()}
        for path, table in self.tables.items():
            files[path]["rows"] = table.rows
        return {
            "format": FORMAT_VERSION,
            "software": {"name": "Melil", "version": version("melil")},
            "created": self.created.isoformat(),
            "filters": self.selection.described(),
            "withdrawn": Withdrawal.objects.filter(study__in=self.selection.studies).count(),
            "files": files,
        }


def _json(value: object) -> list[bytes]:
    return [json.dumps(value, indent=2, ensure_ascii=False).encode() + b"\n"]


class _Pipe(io.RawIOBase):
    """Holds what `zipfile` has written until it is sent on."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: Any) -> int:
        self._written += data
        return len(data)

    def drain(self) -> Iterator[bytes]:
        if self._written:
            yield bytes(self._written)
            self._written.clear()
