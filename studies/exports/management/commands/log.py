import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management.base import BaseCommand, CommandParser
from django.db import transaction
from django.http import Http404

from cards.errors import InputError
from cards.store import stored_version
from students.logs.files import read_sittings
from students.logs.importing import store_log
from studies.exports.formats import FORMATS, start_export
from studies.exports.selection import FilterForm, Selection, Switch, choices_of


class Command(BaseCommand):
    help = "Import or export response logs"
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        importing = actions.add_parser("import", help="store a log: all of it or none, and nothing twice")
        importing.add_argument(
            "log", metavar="LOG", help="the log CSV, or a file in the paper's authors' layout"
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
        if action == "import":
            self._import(**options)
        else:
            self._export(**options)

    def _import(
        self,
        *,
        log: str,
        deck: list[str] | None,
        name: str,
        prefix: str,
        owner: str | None,
        encoding: str,
        **_: Any,
    ) -> None:
        sittings, warnings = read_sittings(log, log, settings.SECRET_KEY, encoding)
        user = User.objects.filter(username=owner, is_staff=True).first() if owner else None
        if owner and not user:
            raise InputError(f"There is no experimenter named {owner!r}.")
        with transaction.atomic():  # a failed import leaves no deck behind either
            decks = [stored_version(each) for each in deck or ()]
            imported = store_log(
                sittings, log, user=user, decks=decks, title=name.strip(), prefix=prefix.strip()
            )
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
