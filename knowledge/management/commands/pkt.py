"""`pkt fit`, `pkt predict` and `pkt compare`. They work from files, with no database."""

import csv
import json
import os
from argparse import ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser

import models_pkt
from cards.deck import Deck, Item
from cards.errors import InputError
from cards.steps import QUIZ
from cards.store import find_deck
from cards.text import shield
from knowledge.report import render_report
from models_pkt.registry import DEFAULT_MODEL, FOLDS, model_name
from students.commands import check_writable, progress_bar
from students.logs.files import read_log
from students.logs.rows import LogRow


class FittedDeck(Deck):
    """The deck inside a model file, which already faces the way that it was fitted."""

    def facing(self, direction: str) -> Deck:
        return self


class Command(BaseCommand):
    help = "Fit knowledge models to a response log, predict with one, or compare them."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        fit = actions.add_parser("fit", help="fit a model and save it")
        predict = actions.add_parser("predict", help="print the chance of each option of each response")
        compare = actions.add_parser("compare", help="cross-validate models and baselines")
        predict.add_argument("file", metavar="FILE", help="a fitted model")
        for action in fit, predict, compare:
            action.add_argument("log", metavar="LOG", help="a response log")
            action.add_argument("--encoding", default="", metavar="E", help="the log's; default: utf-8")
        for action in fit, compare:
            action.add_argument("--deck", required=True, help="a deck file, or a deck's name")
            action.add_argument("--seed", type=_whole, default=0)
            action.add_argument(
                "--quiz-right", action="store_true", help="keep only learners with a quiz answer right"
            )
        fit.add_argument("--model", default=DEFAULT_MODEL, help="personal (the default), rng+vm, fg+sm, ...")
        fit.add_argument("--out", required=True, type=Path, metavar="FILE")
        compare.add_argument("--models", default="", metavar="M,M", help="default: all of them")
        compare.add_argument("--folds", type=_whole, default=FOLDS)
        compare.add_argument("--jobs", type=_whole, default=0, help="processes; default: one per core")
        compare.add_argument("--out", type=Path, metavar="FILE", help="also write the HTML report")
        compare.add_argument("--json", action="store_true", help="print JSON in place of the table")

    def handle(self, *args: Any, **options: Any) -> None:
        if out := options.get("out"):
            check_writable(out, options["log"], options["deck"])
        try:
            getattr(self, options["action"])(options)
        except models_pkt.ModelError as error:
            raise InputError(str(error)) from error

    def fit(self, options: dict[str, Any]) -> None:
        name = model_name(options["model"])
        deck, rows = self._read(options, find_deck(options["deck"]))
        with _about(options["log"]), progress_bar() as progress:
            model = models_pkt.fit(deck, rows, name, seed=options["seed"], progress=progress)
        model.save(options["out"])
        learners = len({row.learner for row in rows})
        self.stdout.write(f"Fitted {name} to {len(rows):,} rows of {learners:,} learner(s): {options['out']}")

    def predict(self, options: dict[str, Any]) -> None:
        with _about(options["file"]):
            model = models_pkt.load(options["file"])
        _, rows = self._read(options, FittedDeck(tuple(Item(*item) for item in model.deck.items)))
        writer = csv.writer(self.stdout, lineterminator="\n")
        with _about(options["log"]):
            predictions = model.predict(rows)
        writer.writerow(["learner", "session", "card", "attempt", "option", "probability"])
        for row, _, choices, probabilities, _ in predictions:
            if row.response.strip():
                place = shield(row.learner), shield(row.session), row.card, row.attempt
                chances = zip(choices, probabilities.tolist(), strict=True)
                writer.writerows((*place, shield(option), f"{chance:.9g}") for option, chance in chances)

    def compare(self, options: dict[str, Any]) -> None:
        names = [model_name(name) for name in options["models"].split(",") if name.strip()]
        deck, rows = self._read(options, find_deck(options["deck"]))
        folds, seed, jobs = options["folds"], options["seed"], min(options["jobs"], os.cpu_count() or 1) or -1
        with _about(options["log"]), progress_bar() as progress:
            comparison = models_pkt.compare(
                deck, rows, names, folds=folds, seed=seed, jobs=jobs, progress=progress
            )
        self.stdout.write(json.dumps(comparison.summary()) if options["json"] else str(comparison))
        if options["out"]:
            options["out"].write_text(render_report(comparison, Path(options["log"]).name), encoding="utf-8")

    def _read(self, options: dict[str, Any], deck: Deck) -> tuple[Deck, list[LogRow]]:
        log = read_log(options["log"], deck=deck, key=settings.SECRET_KEY, encoding=options["encoding"])
        for warning in log.warnings:
            self.stderr.write(warning, self.style.WARNING)
        if not options.get("quiz_right"):
            return log.deck or deck, log.attempts
        kept = {row.learner for row in log.attempts if row.phase == QUIZ and row.response == row.answer}
        return log.deck or deck, [row for row in log.attempts if row.learner in kept]


def _whole(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"“{text}” is not a whole number")
    return int(text)


@contextmanager
def _about(path: str) -> Iterator[None]:
    try:
        yield
    except models_pkt.ModelError as error:
        raise InputError(f"{path}: {error}") from error
