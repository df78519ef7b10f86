import sys
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from tutor_site.backup.archive import Reader
from tutor_site.backup.restoring import restore


class Command(BaseCommand):
    help = "Load a backup into an unused database, wholly or not at all"
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", help="what `melil backup` wrote; - for standard input")
        parser.add_argument(
            "--replace",
            action="store_true",
            help="delete what it holds now, but for erasures, payments and ended rights",
        )

    def handle(self, *, file: str, replace: bool, **_: Any) -> None:
        with sys.stdin.buffer if file == "-" else Path(file).open("rb") as stream:
            backup = Reader(stream, "The input" if file == "-" else file)
            notes = restore(backup, replace=replace)
        self.stdout.write(
            f"Restored {sum(backup.header.rows.values()):,} rows, as of {backup.header.created_at}."
        )
        for note in notes:
            self.stdout.write(note)
