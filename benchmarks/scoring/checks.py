"""One function for each file that the scorer is checked on. None of them is used in fitting."""

import csv
import time
from pathlib import Path
from statistics import fmean

import numpy as np

from scoring.derive.model import read
from scoring.features import extractor
from scoring.lexicon.text import plain
from scoring.methods import CURRENT
from scoring.metrics import agreement
from scoring.pairs import Labelled, Pair
from scoring.scorer import Scorer
from scoring.verdict import ACCEPTED, Note, is_doubtful

WORDS = Path(__file__).resolve().parents[3] / "shared" / "words"

Figures = dict[str, float]


def _rows(name: str) -> list[dict[str, str]]:
    with (WORDS / name).open(encoding="utf-8") as lines:
        return list(csv.DictReader(lines))


def ratings(scorer: Scorer) -> Figures:
    def measured(labels: list[Labelled]) -> Figures:
        chances = np.array([scorer.score(label.pair).probabilities for label in labels])
        return agreement("", np.array([label.level for label in labels]), chances)

    labels, net = [label for label in read(WORDS / "dev.csv") if not label.opposite], extractor().net
    unlisted = [label for label in labels if not all(net.lemmas(plain(word)) for word in label.pair[:2])]
    whole = measured(labels)
    return {name: whole[name] for name in ("kappa", "micro", "macro", "log_loss", "calibration_error")} | {
        "pairs": len(labels),
        "kappa_outside_wordnet": measured(unlisted)["kappa"],
        "pairs_outside_wordnet": len(unlisted),
    }


def antonyms(scorer: Scorer) -> Figures:
    verdicts = [scorer.score(Pair(row["target"], row["response"])) for row in _rows("antonyms.csv")]
    return {
        "antonyms_accepted": fmean(verdict.level >= ACCEPTED for verdict in verdicts),
        "antonyms_called_opposite": fmean(verdict.note == Note.OPPOSITE for verdict in verdicts),
    }


def rare_words(scorer: Scorer) -> Figures:
    """These pairs are like a learner's, so they are also timed, except where the response is a reference."""
    rows, verdicts, seconds = _rows("rare-word-synonyms.csv"), [], []
    for row in rows:
        pair = Pair(row["target"], row["response"], tuple(filter(None, row["references"].split("|"))))
        start = time.process_time()
        verdicts.append(scorer.score(pair))
        if pair.response not in pair.references:
            seconds.append(time.process_time() - start)
    listed = np.array([row["expert_synonym"] == "1" for row in rows])
    accepted = np.array([verdict.level >= ACCEPTED for verdict in verdicts])
    opposite = np.array([verdict.note == Note.OPPOSITE for verdict in verdicts])
    return {
        "synonyms_accepted": float(accepted[listed].mean()),
        "synonyms_called_opposite": float(opposite[listed].mean()),
        "random_accepted": float(accepted[~listed].mean()),
        "random_called_opposite": float(opposite[~listed].mean()),
        "median_ms": 1000 * float(np.median(seconds)),
        "p95_ms": 1000 * float(np.percentile(seconds, 95)),
    }


def learner_responses(scorer: Scorer) -> Figures:
    accepted: dict[str, list[bool]] = {}
    doubted: dict[bool, list[bool]] = {True: [], False: []}  # by whether the verdict was right
    seconds = []
    for row in _rows("learner-responses.csv"):
        pair = Pair(row["target"], row["response"], tuple(row["references"].split("|")), row["definition"])
        start = time.process_time()
        verdict = scorer.score(pair)
        seconds.append(time.process_time() - start)
        accepted.setdefault(row["kind"], []).append(verdict.level >= ACCEPTED)
        is_right = (verdict.level >= ACCEPTED) == (row["accept"] == "true")
        doubted[is_right].append(is_doubtful(sum(verdict.probabilities[ACCEPTED - 1 :])))
    return {f"{kind}s_accepted": fmean(each) for kind, each in accepted.items()} | {
        "mistakes_doubted": fmean(doubted[False] or [False]),
        "others_doubted": fmean(doubted[True]),
        "learner_median_ms": 1000 * float(np.median(seconds)),
        "learner_p95_ms": 1000 * float(np.percentile(seconds, 95)),
    }


def misspellings() -> Figures:
    reader = CURRENT.reader()
    pairs = [(plain(row["Misspelling"]), plain(row["Correction"])) for row in _rows("misspellings.csv")]
    read_as = {typed: reader.read(typed, (), "").corrected or typed for typed in dict(pairs)}
    return {"corrected": fmean(read_as[typed] == meant for typed, meant in pairs)}
