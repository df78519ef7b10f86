"""The four real logs, as the models read them."""

import sys
from pathlib import Path

from cards.bundled import bundled_deck
from cards.importing import read_deck
from models_pkt.events import histories
from models_pkt.lexicon import Lexicon
from models_pkt.recall.training import RecallSample
from students.logs.files import read_log

FOLDER = Path(__file__).resolve().parents[3] / "shared/learners"
# Of each answer in the shipped parameters. The cloze log has twice the rows of the other three together.
WEIGHTS = {"verbs": 1, "swahili": 1, "cloze": 0.25, "reviews": 1}


def real_logs(folder: Path = FOLDER) -> dict[str, RecallSample]:
    if not folder.is_dir():
        sys.exit(f"Skipped: there is no {folder}. Pass --logs with the data sets of docs/personal-model.md.")
    found = {}
    for name, weight in WEIGHTS.items():
        deck = bundled_deck(name) if name == "verbs" else read_deck(folder / f"{name}-deck.csv")
        lexicon, rows = Lexicon.of(deck), read_log(folder / f"{name}-log.csv", deck=deck).attempts
        found[name] = RecallSample(lexicon, list(histories(lexicon, rows).values()), weight, has_ease=False)
    return found
