"""A fitted model, and its file. The file keeps feature vectors and levels, never the words."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from scoring.errors import ScoringError
from scoring.features import BUNDLED_FEATURES, EMBEDDED_FEATURES, Features
from scoring.ordinal import Posterior, Settings, learn_settings
from scoring.storage import read_arrays
from scoring.verdict import LEVELS

FORMAT = 1
BUNDLED = Path(__file__).parent / "data" / "model.npz"
MOST_EXAMPLES = 35_000  # the bundled 3,892, the largest labelled file, and over 10,000 corrections
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, RuntimeError)
# Whose label it is, since raters draw their lines in different places: 0 for the bundled ratings, BY_MODEL,
# or 1 for examples that a user added, and then for all that is scored.
LOCAL = "local"
BY_MODEL = -1
LOCAL_WEIGHT = 0.1  # so a bundled example's latent value correlates 0.95 with the same pair's under a refit
REFERENCES_WEIGHT = 0.6  # set, because no pair that people rated has reference words to learn it from
COLUMNS = (*BUNDLED_FEATURES, *EMBEDDED_FEATURES, LOCAL)
FULL, OFFLINE = "full", "offline"
VARIANTS = {FULL: COLUMNS[:-1], OFFLINE: BUNDLED_FEATURES}
UNSAID = -1
OPPOSITE_LEVELS = np.array([0.85, 0.15, 0, 0])  # an opposite's chance of each level; chosen by judgement


def as_matrix(rows: Sequence[Features], *, local: bool) -> np.ndarray:
    """Rows by COLUMNS. A feature that needed the encoder, where there was none, is NaN."""
    cells = [[row.get(name, np.nan) for name in COLUMNS[:-1]] + [local] for row in rows]
    return np.array(cells, np.float32).reshape(len(rows), len(COLUMNS))


def columns_of(names: Sequence[str]) -> list[int]:
    return [COLUMNS.index(name) for name in names]


@dataclass(frozen=True)
class Examples:
    """Labelled responses without their words: `features`, `levels`, and whether each is an `opposite`."""

    features: np.ndarray  # rows by COLUMNS
    levels: np.ndarray
    opposite: np.ndarray  # 1, 0 or UNSAID

    def __len__(self) -> int:
        return len(self.levels)

    def __getitem__(self, rows: np.ndarray) -> "Examples":
        return Examples(self.features[rows], self.levels[rows], self.opposite[rows])

    def __add__(self, other: "Examples") -> "Examples":
        return Examples(*(np.concatenate([ours, vars(other)[name]]) for name, ours in vars(self).items()))


class LevelChances(NamedTuple):
    """For each example, the chance of each of the `levels`, and of its being an `opposite`."""

    levels: np.ndarray  # examples by levels
    opposite: np.ndarray


def learn(inputs: np.ndarray, levels: np.ndarray) -> Settings:
    """Learned on standardised inputs, and then put back in the inputs' own units."""
    scale = np.where(inputs.std(axis=0) > 1e-6, inputs.std(axis=0), 1)
    settings = learn_settings(
        (inputs - inputs.mean(axis=0)) / scale, levels, len(LEVELS), np.random.default_rng(0)
    )
    return replace(settings, weights=settings.weights / scale**2)


def _fit_opposition(examples: Examples) -> np.ndarray:
    """Logistic regression for "that's the opposite": a coefficient for each feature, then the intercept."""
    from sklearn.linear_model import LogisticRegression

    said = examples[examples.opposite != UNSAID]
    inputs = said.features[:, columns_of(BUNDLED_FEATURES)].astype(float)
    mean, scale = inputs.mean(axis=0), inputs.std(axis=0) + 1e-6
    fitted = LogisticRegression(max_iter=2000).fit((inputs - mean) / scale, said.opposite)
    slopes = fitted.coef_[0] / scale
    return np.append(slopes, fitted.intercept_ - slopes @ mean)


def graded_only(examples: Examples) -> Examples:
    """Opposites are kept from the regression: they look like synonyms, and have a model of their own."""
    return examples[examples.opposite != 1]


class ScoringModel:
    """A fitted scorer: its `examples`, and in `variants` a regression with the encoder and one without."""

    def __init__(self, examples: Examples, variants: dict[str, Settings], opposition: np.ndarray) -> None:
        self.examples, self.variants, self._opposition = examples, variants, opposition
        self.is_local = bool((examples.features[:, -1] > 0).any())
        self._posteriors: dict[str, Posterior] = {}

    @property
    def can_embed(self) -> bool:
        return FULL in self.variants

    @classmethod
    def fit(cls, by_people: Examples, by_model: Examples) -> "ScoringModel":
        """Settings come from people alone: a model's labels are tidier, and would make it overconfident."""
        graded, variants = graded_only(by_people), {}
        for variant, names in VARIANTS.items():
            variants[variant] = learn(graded.features[:, columns_of(names)].astype(float), graded.levels)
            variants[variant].weights[names.index("has_references")] = REFERENCES_WEIGHT
        # Its pairs with reference words stay unmarked, as they are the only examples of their kind.
        features = by_model.features.copy()
        features[features[:, COLUMNS.index("has_references")] == 0, -1] = BY_MODEL
        examples = by_people + replace(by_model, features=features)
        return cls(examples, variants, _fit_opposition(examples))

    def extended(self, more: Examples) -> "ScoringModel":
        """The kernel weights and thresholds stay: a few labels would only add noise to them."""
        examples = self.examples + more
        variants = {OFFLINE: self.variants[OFFLINE]} if np.isnan(more.features).any() else self.variants
        return ScoringModel(examples, variants, _fit_opposition(examples))

    def predict(self, features: np.ndarray, variant: str) -> LevelChances:
        columns = columns_of((*VARIANTS[variant], LOCAL))
        if variant not in self._posteriors:
            graded, settings = graded_only(self.examples), self.variants[variant]
            settings = replace(settings, weights=np.append(settings.weights, LOCAL_WEIGHT))
            self._posteriors[variant] = Posterior(graded.features[:, columns], graded.levels, settings)
        levels = self._posteriors[variant].probabilities(features[:, columns])
        opposite = expit(
            features[:, columns_of(BUNDLED_FEATURES)] @ self._opposition[:-1] + self._opposition[-1]
        )
        return LevelChances(levels + opposite[:, None] * (OPPOSITE_LEVELS - levels), opposite)

    def _arrays(self) -> dict[str, np.ndarray]:
        variants = {variant: settings.pack() for variant, settings in self.variants.items()}
        return {**vars(self.examples), "opposition": self._opposition, **variants}

    @cached_property
    def version(self) -> str:
        parts = (*vars(self.examples).values(), self._opposition)
        digest = hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest()
        return f"{'refit' if self.is_local else 'melil'}-{digest[:8]}"

    def to_bytes(self) -> bytes:
        header = json.dumps({"format": FORMAT, "columns": COLUMNS})
        np.savez_compressed(buffer := io.BytesIO(), allow_pickle=False, header=header, **self._arrays())
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes, source: str) -> "ScoringModel":
        try:
            stored = read_arrays(content)
            header = json.loads(stored["header"].item())
            if header["format"] == FORMAT and tuple(header["columns"]) == COLUMNS:
                return cls._from_arrays(stored)
        except _DAMAGE as error:
            raise ScoringError(f"{source} is not a scoring model's file.") from error
        raise ScoringError(f"{source} is a scoring model from another version of Melil. Fit it again.")

    @classmethod
    def _from_arrays(cls, stored: dict[str, np.ndarray]) -> "ScoringModel":
        rows, present = len(stored["levels"]), VARIANTS if FULL in stored else [OFFLINE]
        shapes = {"features": (rows, len(COLUMNS)), "levels": (rows,), "opposite": (rows,)}
        shapes |= {each: (len(VARIANTS[each]) + len(LEVELS),) for each in present}
        shapes["opposition"] = (len(BUNDLED_FEATURES) + 1,)
        if not 0 < rows <= MOST_EXAMPLES or any(
            stored[name].shape != shape for name, shape in shapes.items()
        ):
            raise ValueError("the wrong shapes")
        examples = Examples(stored["features"], stored["levels"], stored["opposite"])
        numbers = [stored[each] for each in (*present, "opposition")]
        numbers += [examples.features[:, columns_of((*VARIANTS[each], LOCAL))] for each in present]
        has_levels = examples.levels.dtype.kind == "i" and np.isin(examples.levels, LEVELS).all()
        if not (has_levels and all(np.isfinite(each).all() for each in numbers)):
            raise ValueError("the wrong numbers")
        variants = {each: Settings.unpack(stored[each], len(VARIANTS[each])) for each in present}
        return cls(examples, variants, stored["opposition"])


@cache
def bundled_model() -> ScoringModel:
    return ScoringModel.from_bytes(BUNDLED.read_bytes(), BUNDLED.name)
