"""From a typed response to a verdict."""

from collections.abc import Callable, Sequence

import numpy as np

from scoring.encoder import Encoder, find_encoder
from scoring.first.method import negated
from scoring.lexicon.crude import crude_words
from scoring.lexicon.text import plain
from scoring.methods import CURRENT, FULL, OFFLINE, ScoringMethod
from scoring.model import Examples, ScoringModel, as_examples, as_matrix, bundled_model
from scoring.pairs import Labelled, Pair
from scoring.verdict import LEVELS, Note, Verdict

Progress = Callable[[float, str], None]

# A rule's verdict leaves room for doubt, so that no score is infinitely wrong.
RULE_CONFIDENCE = 0.97  # chosen by judgement


def silent(share: float, message: str) -> None:
    pass


class Scorer:
    """Scores responses with a `model`, and an `encoder` if there is one. `name` is stored with each score."""

    def __init__(self, model: ScoringModel, encoder: Encoder | None) -> None:
        self.model = model
        self.encoder = encoder if model.can_embed else None
        self.variant = FULL if self.encoder else OFFLINE
        self.name = model.version if self.encoder else f"{model.version}-{OFFLINE}"

    @classmethod
    def bundled(cls) -> "Scorer":
        return cls(bundled_model(), find_encoder())

    def score(self, pair: Pair) -> Verdict:
        method = self.model.method
        ruling = method.rule_on(pair)
        # Format 1's speller may read a slip as a crude word.
        added = set(ruling.read_as.split()) - set(plain(pair.response).split())
        read_as = ruling.read_as if added.isdisjoint(crude_words()) else ""
        if ruling.question is None:
            chances = np.where(np.equal(LEVELS, ruling.level), RULE_CONFIDENCE, (1 - RULE_CONFIDENCE) / 3)
            return Verdict(tuple(chances.tolist()), self.name, ruling.note, read_as)
        features = as_matrix(
            [method.features(ruling.question, self.encoder)], method, local=self.model.is_local
        )
        (chances,), (opposite,) = self.model.predict(features, self.variant)
        if ruling.negated:
            chances, opposite = negated(chances, opposite)
        note = Note.OPPOSITE if opposite > 0.5 and chances.argmax() == 0 else Note.NONE
        return Verdict(tuple(chances.tolist()), self.name, note, read_as)


def examples_from(
    labels: Sequence[Labelled],
    encoder: Encoder | None,
    method: ScoringMethod = CURRENT,
    *,
    local: bool = False,
    progress: Progress = silent,
) -> tuple[Examples, list[Labelled]]:
    """The features of the labels that a model would be asked about, and those labels."""
    rows, kept = [], []
    for done, label in enumerate(labels):
        progress(done / len(labels), f"Reading label {done + 1:,} of {len(labels):,}")
        if question := method.rule_on(label.pair).question:
            rows.append(method.features(question, encoder))
            kept.append(label)
    return as_examples(rows, kept, method, local=local), kept
