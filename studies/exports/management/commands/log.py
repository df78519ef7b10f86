import csv
import gc
import os
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management.base import BaseCommand, CommandParser
from django.http import Http404

from cards.errors import InputError
from cards.store import find_deck, stored_version
from cards.tables import open_file
from cards.text import shield
from students.logs.files import read_sittings, seekable
from students.logs.foreign.converting import Conversion
from students.logs.foreign.mapping import FLAG, ROLES, SORTS, UNITS, Choices, ColumnMap
from students.logs.foreign.storing import store_table
from students.logs.foreign.tables import File, Source, read_source, tool_of
from students.logs.importing import ImportedLog, store_log
from studies.exports.formats import FORMATS, start_export
from studies.exports.selection import FilterForm, Selection, Switch, choices_of

# Rows are many tuples and no cycles. At Python's usual rate, looking for cycles took a tenth of the time.
_OBJECTS_PER_COLLECTION = 200_000


class Command(BaseCommand):
    help = "Import or export response logs"
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        importing = actions.add_parser("import", help="store a log: all of it or none, and nothing twice")
        importing.add_argument(
            "log",
            metavar="LOG",
            nargs="+",
            help="the log CSV, a file in the paper's authors' layout, or another tool's tables",
        )
        importing.add_argument(
            "--deck", action="append", help="a file or a stored deck's name; may be repeated"
        )
        importing.add_argument("--encoding", default="", help="such as cp1252 (default: UTF-8)")
        importing.add_argument("--name", default="", help="what to list it as (default: its study or file)")
        importing.add_argument(
            "--prefix", default="", help="put before learner ids that other people have here"
        )
        importing.add_argument(
            "--owner", metavar="USER", help="the experimenter who may see it (default: admins)"
        )
        mapped = importing.add_argument_group(
            "another tool's table, such as jsPsych's, PsychoPy's or Gorilla's"
        )
        mapped.add_argument(
            FLAG,
            action="append",
            default=[],
            metavar="ROLE=COLUMN",
            help=f"may be repeated; an empty COLUMN sets a guess aside. Roles: {', '.join(ROLES)}",
        )
        for sort, label in SORTS.items():
            mapped.add_argument(
                f"--{sort}", metavar="COLUMN=VALUE", help=f"{label.lower()}; join values by |"
            )
        mapped.add_argument("--rt-unit", choices=UNITS, default="", help="(default: the tool's)")
        mapped.add_argument("--preview", action="store_true", help="show how it is read, and store nothing")

        exporting = actions.add_parser(
            "export", help="print the log: everything but previews, unless filtered"
        )
        exporting.add_argument(
            "--format", choices=FORMATS, default="csv", type=str.lower, help="(default: csv)"
        )
        exporting.add_argument("--out", type=Path, metavar="FILE", help="write a file instead of printing")
        for name, field in FilterForm.base_fields.items():
            how: dict[str, Any] = {"action": "store_true"} if isinstance(field, Switch) else {}
            if choices := choices_of(field):
                how["choices"] = choices
            exporting.add_argument(f"--{name.replace('_', '-')}", help=str(field.label), **how)

    def handle(self, *, action: str, **options: Any) -> None:
        usual = gc.get_threshold()
        gc.set_threshold(_OBJECTS_PER_COLLECTION)
        try:
            (self._import if action == "import" else self._export)(**options)
        finally:
            gc.set_threshold(*usual)

    def _import(self, *, log: list[str], owner: str | None, encoding: str, **options: Any) -> None:
        user = User.objects.filter(username=owner, is_staff=True).first() if owner else None
        if owner and not user:
            raise InputError(f"There is no experimenter named {owner!r}.")
        how = {"user": user, "title": options["name"].strip(), "prefix": options["prefix"].strip()}
        decks, choices = options["deck"] or [], _choices(options)
        with ExitStack() as opened:
            streams = (opened.enter_context(open_file(path)) for path in log)
            files = [
                File(path, opened.enter_context(seekable(each)))
                for path, each in zip(log, streams, strict=True)
            ]
            if any(choices) or options["preview"] or tool_of(files[0], encoding):
                named = [each.partition("|")[0] for each in choices.columns.values() if each]
                self._import_table(
                    read_source(files, encoding, named), choices, decks, options["preview"], how
                )
                return
            if len(files) > 1:
                raise InputError("Import Melil's own logs one at a time, or name this table's columns.", FLAG)
            files[0].stream.seek(0)
            sittings, warnings = read_sittings(files[0].stream, log[0], settings.SECRET_KEY, encoding)
        given = [partial(stored_version, each) for each in decks]
        self._report(store_log(sittings, log[0], decks=given, **how), warnings)

    def _import_table(
        self, source: Source, choices: Choices, decks: list[str], preview: bool, how: dict[str, Any]
    ) -> None:
        if len(decks) > 1:
            raise InputError("Another tool's table is on one deck.", "--deck")
        columns = ColumnMap(source, choices)
        said = sys.stdout if preview else sys.stderr
        print(f"Read as {source.tool.title}.", *columns.described(), sep="\n  ", file=said)
        deck = find_deck(decks[0]) if decks else None
        table = Conversion(source, columns, deck, settings.SECRET_KEY, how["title"])
        print(*table.account, sep="\n", file=said)
        if preview:
            _print_first_rows(table)
            return
        self._report(store_table(table, partial(stored_version, decks[0]) if decks else None, **how), [])

    def _report(self, imported: ImportedLog, warnings: list[str]) -> None:
        for warning in warnings + imported.warnings:
            print(f"warning: {warning}", file=sys.stderr)
        self.stdout.write(str(imported))

    def _export(self, *, format: str, out: Path | None, **filters: Any) -> None:
        try:
            export = start_export(Selection(None, filters), format)
        except Http404 as error:
            raise InputError(str(error)) from None
        if out is None and export.format.extension == "zip" and sys.stdout.isatty():
            out = Path(export.filename)
        if out and out.is_dir():
            out /= export.filename
        if out:
            _write_whole(out, export.chunks)
        else:
            sys.stdout.buffer.writelines(export.chunks)
            sys.stdout.flush()
        print(f"Exported {export.rows} rows{f' to {out}' if out else ''}.", file=sys.stderr)


def _choices(options: dict[str, Any]) -> Choices:
    columns = {}
    for said in options["column"]:
        role, equals, column = said.partition("=")
        if not equals:
            raise InputError(f"Give a role and a column, such as prompt=cue, not {said[:60]!r}.", FLAG)
        columns[role.strip().lower()] = column
    return Choices(
        columns, {sort: options[sort] for sort in SORTS if options[sort] is not None}, options["rt_unit"]
    )


def _print_first_rows(table: Conversion) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["learner", "card", "phase", "kind", "prompt", "answer", "typed", "correct", "client_ms"])
    for row in table.first_rows:
        texts = map(shield, (row.prompt, row.answer, row.details.typed))
        place = shield(row.learner), row.card, row.phase, row.kind
        writer.writerow([*place, *texts, row.details.correct, row.details.client_ms])


def _write_whole(path: Path, chunks: Iterable[bytes]) -> None:
    """A failed export leaves no part of a file, and spares the one that was there."""
    try:
        if path.is_symlink() or (path.exists() and not path.is_file()):  # such as /dev/stdout, or a pipe
            with path.open("wb") as stream:
                stream.writelines(chunks)
            return
        draft = path.with_name(f".{path.name}.{os.getpid()}.part")
        try:
            with draft.open("wb") as stream:
                stream.writelines(chunks)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
