"""`scorer evaluate`, `scorer fit` and `scorer fetch`. They work from files, with no database."""

import json
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.core.management.base import BaseCommand, CommandParser
from django.template.loader import render_to_string

from cards.tables import open_file
from scoring import embeddings
from scoring.pairs import Labelled
from students.commands import check_writable, image_address, progress_bar
from synonyms.commands import add_shared_arguments, load_scorer, plain_errors
from synonyms.files import read_labels


class Command(BaseCommand):
    help = "Evaluate the synonym scorer on a labelled file, refit it, or fetch its language model."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        evaluate = actions.add_parser("evaluate", help="cross-validate the paper's method and its baselines")
        fit = actions.add_parser("fit", help="add your labels to the bundled model, and compare with --model")
        actions.add_parser("fetch", help="download the language model, which makes scores more accurate")
        for action in evaluate, fit:
            action.add_argument("file", metavar="LABELS.csv", help="target, response and level")
            add_shared_arguments(action)
        evaluate.add_argument("--out", type=Path, metavar="FILE", help="also write the HTML report")
        evaluate.add_argument("--json", action="store_true", help="print JSON in place of the table")
        fit.add_argument("--out", required=True, type=Path, metavar="FILE")

    @plain_errors()
    def handle(self, *args: Any, **options: Any) -> None:
        if options["action"] == "fetch":
            return self.fetch()
        if options["out"]:
            check_writable(options["out"], options["file"])
        with open_file(options["file"]) as stream:
            labels = read_labels(stream, options["file"], options["encoding"])
        {"evaluate": self.evaluate, "fit": self.fit}[options["action"]](labels, options)

    def fetch(self) -> None:
        embeddings.download()
        self.stdout.write(f"{embeddings.INFERENCE.repository} is ready.")

    def evaluate(self, labels: list[Labelled], options: dict[str, Any]) -> None:
        from scoring.evaluation import evaluate

        scorer = load_scorer(options)
        with plain_errors(options["file"]), progress_bar() as progress:
            evaluation = evaluate(scorer, labels, progress=progress)
        raters = [row | {"name": f"Leaving out {row['name']}"} for row in evaluation["raters"]]
        self.stdout.write(json.dumps(evaluation) if options["json"] else _table(evaluation["rows"] + raters))
        if options["out"]:
            options["out"].write_text(_report(evaluation, Path(options["file"]).name), encoding="utf-8")

    def fit(self, labels: list[Labelled], options: dict[str, Any]) -> None:
        from scoring.refitting import refit

        scorer, encoder = load_scorer(options), load_scorer(options | {"model": None}).encoder
        with plain_errors(options["file"]), progress_bar() as progress:
            model, comparison = refit(encoder, scorer, labels, progress=progress)
        options["out"].write_bytes(model.to_bytes())
        if "rows" in comparison:
            self.stdout.write(_table(comparison["rows"]))
        self.stdout.write(comparison["summary"])
        self.stdout.write(f"Fitted {model.version} with {comparison['labels']:,} label(s): {options['out']}")


def _table(rows: list[dict[str, Any]]) -> str:
    measures = ("kappa", "micro", "macro", "log_loss")
    width = max(len(row["name"]) for row in rows)
    lines = [row["name"].ljust(width) + "".join(f"{row[name]:10.3f}" for name in measures) for row in rows]
    return "\n".join([" " * width + "".join(f"{name:>10}" for name in measures), *lines])


def _report(evaluation: dict[str, Any], title: str) -> str:
    from scoring import figures

    sheets = "melil.css", "site/figures.css"
    context = {
        "title": title,
        "style": "".join(Path(str(finders.find(name))).read_text(encoding="utf-8") for name in sheets),
        "curves_image": image_address(figures.learning_curves(evaluation)),
        "distributions_image": image_address(figures.distributions(evaluation)),
    }
    return render_to_string("synonyms/report.html", evaluation | context)
