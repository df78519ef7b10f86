"""`pkt fit`, `predict`, `chances`, `know` and `compare`. They work from files, with no database."""

import csv
import json
import os
from argparse import ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser

import models_pkt
from cards.deck import PRODUCTION, RECOGNITION, Deck
from cards.errors import InputError
from cards.item import Item
from cards.steps import QUIZ
from cards.store import find_deck
from cards.text import shield
from knowledge.observations import ModelledRow, as_modelled
from knowledge.report import render_report
from models_pkt.events import histories
from models_pkt.personal import starter
from models_pkt.registry import DEFAULT_MODEL, FOLDS, model_name
from students.commands import check_writable, progress_bar
from students.logs.files import read_log

SHIPPED = "shipped"
_MOST_HOURS = 1e6  # more than a century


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
        chances = actions.add_parser("chances", help="print the chance of a right answer at each attempt")
        know = actions.add_parser("know", help="print what each learner's grid shows")
        for action in chances, know:
            action.add_argument("file", metavar="MODEL", help=f"a fitted model, or {SHIPPED}")
            action.add_argument("--deck", help=f"a deck file, or a deck's name; {SHIPPED} needs one")
        know.add_argument("--after", type=_hours, default=0, metavar="HOURS", help="since their last row")
        for action in fit, predict, chances, know, compare:
            action.add_argument("log", metavar="LOG", help="a response log")
            action.add_argument("--encoding", default="", metavar="E", help="the log's; default: utf-8")
            action.add_argument(
                "--direction", choices=(RECOGNITION, PRODUCTION), help="the cards to read, of a log with both"
            )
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
        model, rows = self._model_and_rows(options)
        writer = csv.writer(self.stdout, lineterminator="\n")
        with _about(options["log"]):
            predictions = model.predict(rows)
        writer.writerow(["learner", "session", "card", "attempt", "option", "probability"])
        for row, _, choices, probabilities, _ in predictions:
            if row.response.strip():
                place = shield(row.learner), shield(row.session), row.card, row.attempt
                chances = zip(choices, probabilities.tolist(), strict=True)
                writer.writerows((*place, shield(option), f"{chance:.9g}") for option, chance in chances)

    def chances(self, options: dict[str, Any]) -> None:
        model, rows = self._model_and_rows(options)
        with _about(options["log"]):
            learners = histories(model.deck, rows)
        found = {name: zip(own, model.chances(own).tolist(), strict=True) for name, own in learners.items()}
        writer = csv.writer(self.stdout, lineterminator="\n")
        writer.writerow(["learner", "session", "card", "attempt", "chance"])
        for row in rows:
            event, chance = next(found[row.learner])
            if event.grade:
                writer.writerow(
                    [shield(row.learner), shield(row.session), row.card, row.attempt, f"{chance:.9g}"]
                )

    def know(self, options: dict[str, Any]) -> None:
        model, rows = self._model_and_rows(options)
        with _about(options["log"]):
            learners = histories(model.deck, rows)
        writer = csv.writer(self.stdout, lineterminator="\n")
        writer.writerow(["learner", "prompt", "chance"])
        for name, history in learners.items():
            state = model.start()
            state.extend(history)
            known = zip(model.deck.items, state.knowledge(options["after"]).tolist(), strict=True)
            writer.writerows((shield(name), shield(item.prompt), f"{chance:.9g}") for item, chance in known)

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

    def _model_and_rows(self, options: dict[str, Any]) -> tuple[models_pkt.Model, list[ModelledRow]]:
        if options["file"] == SHIPPED and "deck" in options:
            if not options["deck"]:
                raise InputError("The shipped parameters suit any deck, so name the log's with --deck.")
            deck, rows = self._read(options, find_deck(options["deck"]))
            return starter(deck), rows
        with _about(options["file"]):
            model = models_pkt.load(options["file"])
        if options.get("deck"):
            deck, rows = self._read(options, find_deck(options["deck"]))
            if set(deck.index_of) != {item.prompt for item in model.deck.items}:
                raise InputError(
                    f"{options['file']} was fitted on another deck. Leave out --deck to use that one."
                )
            return model, rows
        return model, self._read(options, FittedDeck(tuple(Item(*item) for item in model.deck.items)))[1]

    def _read(self, options: dict[str, Any], deck: Deck) -> tuple[Deck, list[ModelledRow]]:
        how = {"encoding": options["encoding"], "direction": options["direction"] or ""}
        log = read_log(options["log"], deck=deck, key=settings.SECRET_KEY, **how)
        for warning in log.warnings:
            self.stderr.write(warning, self.style.WARNING)
        deck = log.deck or deck
        rows = [as_modelled(deck, row) for row in log.attempts]
        if not options.get("quiz_right"):
            return deck, rows
        kept = {row.learner for row in rows if row.phase == QUIZ and row.response == row.answer}
        return deck, [row for row in rows if row.learner in kept]


def _hours(text: str) -> float:
    with suppress(ValueError):
        if 0 <= (hours := float(text)) <= _MOST_HOURS:
            return hours
    raise ArgumentTypeError(f"“{text}” is not a number of hours from 0 to {_MOST_HOURS:,.0f}")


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
