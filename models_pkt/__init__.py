"""Knowledge tracing without Django. See docs/knowledge-tracing.md.

The names below load on first use, so importing the package costs a web process nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from models_pkt.errors import ModelError

if TYPE_CHECKING:
    from models_pkt.evaluation import compare
    from models_pkt.fitting import fit
    from models_pkt.loading import load
    from models_pkt.model import LearnerState, Model

__all__ = ["LearnerState", "Model", "ModelError", "compare", "fit", "load"]

_HOMES = {
    "LearnerState": "model",
    "Model": "model",
    "compare": "evaluation",
    "fit": "fitting",
    "load": "loading",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
