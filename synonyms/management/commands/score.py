"""`score PAIRS.csv`. It works from files, with no database."""

import csv
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from cards.tables import open_file
from cards.text import shield, unshield
from synonyms.commands import add_shared_arguments, load_scorer, plain_errors
from synonyms.files import read_pairs

ADDED = ("level", "p1", "p2", "p3", "p4", "confidence", "note", "read_as", "model")


class Command(BaseCommand):
    help = "Score a file of synonym responses, from 1 (unrelated) to 4 (best fit)."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="PAIRS.csv", help="target, response and optionally references")
        add_shared_arguments(parser)

    @plain_errors()
    def handle(self, *args: Any, **options: Any) -> None:
        from tqdm import tqdm

        with open_file(options["file"]) as stream:
            rows = read_pairs(stream, options["file"], options["encoding"])
        scorer = load_scorer(options)
        writer = csv.writer(self.stdout, lineterminator="\n")
        writer.writerow([*_headings(list(rows[0][0].cells) if rows else ["target", "response"]), *ADDED])
        for row, pair in tqdm(rows, unit=" pairs", leave=False, disable=None):
            verdict = scorer.score(pair)
            numbers = (f"{chance:.8g}" for chance in (*verdict.probabilities, verdict.confidence))
            given = (shield(unshield(cell)) for cell in row.exact.values())
            writer.writerow([*given, verdict.level, *numbers, verdict.note, verdict.read_as, verdict.model])


def _headings(given: list[str]) -> list[str]:
    """A file's own `level` is kept as `input_level`, so that labels and scores can be compared."""

    def renamed(heading: str) -> str:
        while heading in (*ADDED, *given):
            heading = f"input_{heading}"
        return heading

    return [shield(renamed(heading) if heading in ADDED else heading) for heading in given]
