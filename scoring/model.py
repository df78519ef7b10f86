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
from scoring.features import Features
from scoring.methods import BY_MODEL, CURRENT, FULL, LOCAL, METHODS, OFFLINE, ScoringMethod
from scoring.ordinal import Posterior, Settings, learn_settings
from scoring.pairs import Labelled
from scoring.storage import read_arrays
from scoring.verdict import LEVELS

BUNDLED = Path(__file__).parent / "data" / "model.npz"
MOST_EXAMPLES = 40_000  # the bundled ones, the largest labelled file, and over 10,000 corrections
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, RuntimeError)
LOCAL_WEIGHT = 0.1  # so a bundled example's latent value correlates 0.95 with the same pair's under a refit
REFERENCES_WEIGHT = 0.6  # set, because no pair that people rated has reference words to learn it from
_OPPOSITION = {OFFLINE: "opposition", FULL: "full_opposition"}  # the names of those arrays in a file
UNSAID = -1
OPPOSITE_LEVELS = np.array([0.85, 0.15, 0, 0])  # an opposite's chance of each level; chosen by judgement


def as_matrix(rows: Sequence[Features], method: ScoringMethod, *, local: bool) -> np.ndarray:
    """Rows by the method's columns. A feature that needed the encoder, where there was none, is NaN."""
    names = method.columns[:-1]
    cells = [[row.get(name, np.nan) for name in names] + [local] for row in rows]
    return np.array(cells, np.float32).reshape(len(rows), len(names) + 1)


@dataclass(frozen=True)
class Examples:
    """Labelled responses without their words: `features`, `levels`, and whether each is an `opposite`."""

    features: np.ndarray  # rows by their method's columns
    levels: np.ndarray
    opposite: np.ndarray  # 1, 0 or UNSAID

    def __len__(self) -> int:
        return len(self.levels)

    def __getitem__(self, rows: np.ndarray) -> "Examples":
        return Examples(self.features[rows], self.levels[rows], self.opposite[rows])

    def __add__(self, other: "Examples") -> "Examples":
        return Examples(*(np.concatenate([ours, vars(other)[name]]) for name, ours in vars(self).items()))


def as_examples(
    rows: Sequence[Features], labels: Sequence[Labelled], method: ScoringMethod, *, local: bool
) -> Examples:
    levels = np.array([label.level for label in labels], np.int8)
    # A response that is related to the target and yet of a low level may be an opposite that nobody marked.
    opposite = [
        int(label.opposite) if label.opposite is not None else UNSAID * (label.level < 3) for label in labels
    ]
    return Examples(as_matrix(rows, method, local=local), levels, np.array(opposite, np.int8))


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


def _fit_opposition(examples: Examples, variant: str) -> np.ndarray:
    """Logistic regression for "that's the opposite": a coefficient for each feature, then the intercept."""
    from sklearn.linear_model import LogisticRegression

    said = examples[examples.opposite != UNSAID]
    inputs = said.features[:, CURRENT.columns_of(CURRENT.opposition[variant])].astype(float)
    mean, scale = inputs.mean(axis=0), inputs.std(axis=0) + 1e-6
    fitted = LogisticRegression(max_iter=2000).fit((inputs - mean) / scale, said.opposite)
    slopes = fitted.coef_[0] / scale
    return np.append(slopes, fitted.intercept_ - slopes @ mean)


def graded_only(examples: Examples) -> Examples:
    """Opposites are kept from the regression: they look like synonyms, and have a model of their own."""
    return examples[examples.opposite != 1]


class ScoringModel:
    """A fitted scorer: its `method`, `examples`, and `variants`: regressions with the encoder and without."""

    def __init__(
        self,
        method: ScoringMethod,
        examples: Examples,
        variants: dict[str, Settings],
        opposition: dict[str, np.ndarray],
    ) -> None:
        self.method, self.examples, self.variants, self._opposition = method, examples, variants, opposition
        self.format = method.format
        self.is_local = bool((examples.features[:, -1] > 0).any())
        self._posteriors: dict[str, Posterior] = {}

    @property
    def can_embed(self) -> bool:
        return FULL in self.variants

    @classmethod
    def _of(cls, examples: Examples, variants: dict[str, Settings]) -> "ScoringModel":
        return cls(CURRENT, examples, variants, {each: _fit_opposition(examples, each) for each in variants})

    @classmethod
    def fit(cls, by_people: Examples, by_model: Examples) -> "ScoringModel":
        """Settings come from people alone: a model's labels are tidier, and would make it overconfident."""
        graded, variants = graded_only(by_people), {}
        for variant, names in CURRENT.variants.items():
            variants[variant] = learn(
                graded.features[:, CURRENT.columns_of(names)].astype(float), graded.levels
            )
            variants[variant].weights[names.index("has_references")] = REFERENCES_WEIGHT
        # Its pairs with reference words stay unmarked, as they are the only examples of their kind.
        features = by_model.features.copy()
        features[features[:, CURRENT.columns.index("has_references")] == 0, -1] = BY_MODEL
        return cls._of(by_people + replace(by_model, features=features), variants)

    def extended(self, more: Examples) -> "ScoringModel":
        """Today's format only. Its weights and thresholds stay: a few labels would only add noise."""
        variants = {OFFLINE: self.variants[OFFLINE]} if np.isnan(more.features).any() else self.variants
        return self._of(self.examples + more, variants)

    def predict(self, features: np.ndarray, variant: str) -> LevelChances:
        method = self.method
        columns = method.columns_of((*method.variants[variant], LOCAL))
        if variant not in self._posteriors:
            graded, settings = graded_only(self.examples), self.variants[variant]
            settings = replace(settings, weights=np.append(settings.weights, LOCAL_WEIGHT))
            self._posteriors[variant] = Posterior(
                graded.features[:, columns], graded.levels, settings, method.rank
            )
        levels = self._posteriors[variant].probabilities(features[:, columns])
        teller = variant if variant in method.opposition else OFFLINE
        slopes = self._opposition[teller]
        opposite = expit(features[:, method.columns_of(method.opposition[teller])] @ slopes[:-1] + slopes[-1])
        return LevelChances(levels + opposite[:, None] * (OPPOSITE_LEVELS - levels), opposite)

    def _arrays(self) -> dict[str, np.ndarray]:
        variants = {variant: settings.pack() for variant, settings in self.variants.items()}
        opposition = {_OPPOSITION[variant]: slopes for variant, slopes in self._opposition.items()}
        return {**vars(self.examples), **opposition, **variants}

    @cached_property
    def version(self) -> str:
        parts = (*vars(self.examples).values(), self._opposition[OFFLINE])
        digest = hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest()
        return f"{'refit' if self.is_local else 'melil'}-{digest[:8]}"

    def to_bytes(self) -> bytes:
        header = json.dumps({"format": self.format, "columns": self.method.columns})
        np.savez_compressed(buffer := io.BytesIO(), allow_pickle=False, header=header, **self._arrays())
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes, source: str) -> "ScoringModel":
        try:
            stored = read_arrays(content)
            header = json.loads(stored["header"].item())
            if (method := METHODS.get(header["format"])) and tuple(header["columns"]) == method.columns:
                return cls._from_arrays(stored, method)
        except _DAMAGE as error:
            raise ScoringError(f"{source} is not a scoring model's file.") from error
        raise ScoringError(f"{source} is a scoring model from another version of Melil. Fit it again.")

    @classmethod
    def _from_arrays(cls, stored: dict[str, np.ndarray], method: ScoringMethod) -> "ScoringModel":
        rows, present = len(stored["levels"]), [FULL, OFFLINE] if FULL in stored else [OFFLINE]
        tellers = {each: names for each, names in method.opposition.items() if each in present}
        shapes = {"features": (rows, len(method.columns)), "levels": (rows,), "opposite": (rows,)}
        shapes |= {each: (len(method.variants[each]) + len(LEVELS),) for each in present}
        shapes |= {_OPPOSITION[each]: (len(names) + 1,) for each, names in tellers.items()}
        if not 0 < rows <= MOST_EXAMPLES or any(
            stored[name].shape != shape for name, shape in shapes.items()
        ):
            raise ValueError("the wrong shapes")
        examples = Examples(stored["features"], stored["levels"], stored["opposite"])
        opposition = {each: stored[_OPPOSITION[each]] for each in tellers}
        used = [name for each in present for name in (*method.variants[each], *tellers.get(each, ()), LOCAL)]
        numbers = [
            examples.features[:, method.columns_of(used)],
            *opposition.values(),
            *map(stored.__getitem__, present),
        ]
        has_levels = examples.levels.dtype.kind == "i" and np.isin(examples.levels, LEVELS).all()
        if not (has_levels and all(np.isfinite(each).all() for each in numbers)):
            raise ValueError("the wrong numbers")
        variants = {each: Settings.unpack(stored[each], len(method.variants[each])) for each in present}
        return cls(method, examples, variants, opposition)


@cache
def bundled_model() -> ScoringModel:
    return ScoringModel.from_bytes(BUNDLED.read_bytes(), BUNDLED.name)
