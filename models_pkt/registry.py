"""From a model's name to the module that implements it, imported only when asked for."""

from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Protocol, cast

from models_pkt.errors import ModelError

if TYPE_CHECKING:
    import numpy as np

    from models_pkt.events import Observations
    from models_pkt.lexicon import Lexicon
    from models_pkt.model import Model, Progress

UPDATES = ("fg", "rg", "ng", "rng")
GATES = ("sm", "vm", "cm")
PAPER_MODELS = tuple(f"{update}+{gates}" for update in UPDATES for gates in GATES)
BASELINES = ("uniform", "correct")
DEFAULT_MODEL = "personal"
MOST_LSTM_ITEMS = 500  # chosen by judgement: it has several inputs for every item
FOLDS, MOST_FOLDS = 6, 20  # six hold out 20 of the paper's 120 learners; the most is by judgement
FEWEST_OF_ONE = 100  # answers of a lone learner, for a model to be tested on; chosen by judgement

_MODULES = {
    **dict.fromkeys(BASELINES, "models_pkt.baselines"),
    **dict.fromkeys(PAPER_MODELS, "models_pkt.paper"),
    "lstm": "models_pkt.lstm",
    "personal": "models_pkt.personal",
}


class Family(Protocol):
    """A module that implements some models: it can `train` one, and `restore` one from its file."""

    def train(
        self,
        name: str,
        deck: "Lexicon",
        learners: Sequence["Observations"],
        *,
        seed: int,
        progress: "Progress",
    ) -> "Model":
        """Any tuning and early stopping happen inside, on these learners alone."""

    def restore(
        self, name: str, deck: "Lexicon", settings: dict[str, Any], arrays: dict[str, "np.ndarray"]
    ) -> "Model":
        """Raises KeyError, TypeError or ValueError when the contents do not suit the deck."""


def available_models() -> tuple[str, ...]:
    return tuple(name for name in _MODULES if name != "lstm" or _has_lstm_extra())


def models_to_compare(items: int) -> tuple[str, ...]:
    """Every model that is installed and takes a deck of this size."""
    return tuple(name for name in available_models() if name != "lstm" or items <= MOST_LSTM_ITEMS)


def model_name(text: str) -> str:
    """The name as Melil spells it: "RNG + VM" is "rng+vm"."""
    name = "".join(text.lower().split())
    if name not in _MODULES:
        raise ModelError(f"There is no model “{text}”. Choose from {', '.join(_MODULES)}.")
    if name not in available_models():
        raise ModelError("The LSTM is an optional extra. In a clone of Melil, run: pip install '.[lstm]'")
    return name


def model_title(name: str) -> str:
    """The name as the paper spells it."""
    titles = {"uniform": "Uniform", "correct": "Answers correctly", "personal": "Personal"}
    return titles.get(name, name.upper())


def family(name: str) -> Family:
    return cast(Family, import_module(_MODULES[model_name(name)]))


def _has_lstm_extra() -> bool:
    return all(find_spec(package) for package in ("jax", "equinox", "optax"))
