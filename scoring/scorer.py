"""From a typed response to a verdict."""

from collections.abc import Callable, Sequence

import numpy as np

from scoring.encoder import Encoder, find_encoder
from scoring.features import extractor
from scoring.model import FULL, OFFLINE, UNSAID, Examples, ScoringModel, as_matrix, bundled_model
from scoring.pairs import Labelled, Pair
from scoring.rules import rule_on
from scoring.verdict import LEVELS, Note, Verdict

Progress = Callable[[float, str], None]

# A rule's verdict leaves room for doubt, so that no score is infinitely wrong.
RULE_CONFIDENCE = 0.97  # chosen by judgement
# Chances of each level after "not". For "limpid", "not tall" says nothing, and "not cloudy" comes close.
# Both were chosen by judgement.
_AFTER_NEGATION = np.array([0.9, 0.08, 0.015, 0.005])
_NEGATED_OPPOSITE = np.array([0.03, 0.12, 0.6, 0.25])


def silent(share: float, message: str) -> None:
    pass


class Scorer:
    """Scores responses with a `model`, and an `encoder` if there is one. `name` is stored with each score."""

    def __init__(self, model: ScoringModel, encoder: Encoder | None) -> None:
        self.model = model
        self.encoder = encoder if model.can_embed else None
        self._variant = FULL if self.encoder else OFFLINE
        self.name = model.version if self.encoder else f"{model.version}-{OFFLINE}"

    @classmethod
    def bundled(cls) -> "Scorer":
        return cls(bundled_model(), find_encoder())

    def score(self, pair: Pair) -> Verdict:
        ruling = rule_on(pair)
        if ruling.question is None:
            chances = np.where(np.equal(LEVELS, ruling.level), RULE_CONFIDENCE, (1 - RULE_CONFIDENCE) / 3)
            return Verdict(tuple(chances.tolist()), self.name, ruling.note, ruling.read_as)
        features = as_matrix(
            [extractor().features(*ruling.question, self.encoder)], local=self.model.is_local
        )
        (chances,), (opposite,) = self.model.predict(features, self._variant)
        if ruling.negated:
            was_close = chances[2:].sum()
            chances, opposite = (1 - opposite) * _AFTER_NEGATION + opposite * _NEGATED_OPPOSITE, was_close
        note = Note.OPPOSITE if opposite > 0.5 and chances.argmax() == 0 else Note.NONE
        return Verdict(tuple(chances.tolist()), self.name, note, ruling.read_as)


def examples_from(
    labels: Sequence[Labelled], encoder: Encoder | None, *, local: bool = False, progress: Progress = silent
) -> tuple[Examples, list[Labelled]]:
    """The features of the labels that a model would be asked about, and those labels."""
    rows, kept = [], []
    for done, label in enumerate(labels):
        progress(done / len(labels), f"Reading label {done + 1:,} of {len(labels):,}")
        ruling = rule_on(label.pair)
        if ruling.question and not ruling.negated:
            rows.append(extractor().features(*ruling.question, encoder))
            kept.append(label)
    levels = np.array([label.level for label in kept], np.int8)
    # A response that is related to the target and yet of a low level may be an opposite that nobody marked.
    opposite = [
        int(label.opposite) if label.opposite is not None else UNSAID * (label.level < 3) for label in kept
    ]
    return Examples(as_matrix(rows, local=local), levels, np.array(opposite, np.int8)), kept
