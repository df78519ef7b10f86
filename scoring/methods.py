"""What each format of model is given: how a response is read, and which features it gets."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from scoring import judge
from scoring.embeddings import FORMAT
from scoring.features import Features, extractor
from scoring.first import method as first
from scoring.judge import FULL, OFFLINE
from scoring.lexicon.correcting import CardSpeller
from scoring.lexicon.reading import ResponseReader
from scoring.pairs import Pair
from scoring.rules import Ruling, rule_on
from scoring.wholes import whole_extractor

# Whose label it is, since raters draw their lines in different places: 0 for the bundled ratings, BY_MODEL,
# or 1 for examples that a user added, and then for all that is scored.
LOCAL = "local"
BY_MODEL = -1


class ScoringMethod(NamedTuple):
    """The way of scoring that one `format` of model was fitted to.

    variants: the features of the regression, for FULL and OFFLINE.
    opposition: those that tell an opposite. FULL uses OFFLINE's if it has none.
    rank: the most that the regression's factor may have.
    reader: gives the one reader, loading it if need be.
    features: of a question, with this format's encoder or None.
    """

    format: int
    variants: dict[str, tuple[str, ...]]
    opposition: dict[str, tuple[str, ...]]
    rank: int
    reader: Callable[[], ResponseReader | first.StrippingReader]
    features: Callable[[Pair, Any], Features]

    @property
    def columns(self) -> tuple[str, ...]:
        """Of a model's examples."""
        groups = (*self.variants.values(), *self.opposition.values(), [LOCAL])
        return tuple(dict.fromkeys(name for names in groups for name in names))

    def columns_of(self, names: Sequence[str]) -> list[int]:
        return list(map(self.columns.index, names))

    def load(self) -> None:
        extractor()
        self.reader()

    def rule_on(self, pair: Pair) -> Ruling:
        return rule_on(pair, self.reader().read)


@cache
def _reader() -> ResponseReader:
    whole_extractor()
    return ResponseReader(extractor().net, CardSpeller(extractor().net, extractor().terms))


_SETTING = ("has_references", "length", "blended", "agrees")  # what a refit can tell responses apart by
# The judge alone is too shy of the word: it learns from ratings in which nobody marked the opposites.
_OPPOSING = ("antonym", "opposed_sense", "negated_form", "opposes", "has_references")
CURRENT = ScoringMethod(
    FORMAT,
    {variant: (f"{variant}_grade", f"{variant}_accepted", *_SETTING) for variant in (FULL, OFFLINE)},
    {variant: (f"{variant}_opposite", *_OPPOSING) for variant in (FULL, OFFLINE)},
    150,
    _reader,
    judge.features,
)
FIRST = ScoringMethod(
    1,
    {FULL: first.FULL_FEATURES, OFFLINE: first.OFFLINE_FEATURES},
    {OFFLINE: first.OFFLINE_FEATURES},
    500,
    first.reader,
    first.features,
)
METHODS = {method.format: method for method in (FIRST, CURRENT)}
