"""How long the parts of a card were meant to last, and what the browser saw of them."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from django.http import QueryDict

from cards.blocks.scenes import Scene
from cards.blocks.trials import MOST_STEPS
from cards.kinds import Kind

_YEAR_3000_MS = 32_503_680_000_000
_LENGTHS = ("client_ms", "first_key_ms", "rating_ms", "hidden_ms", "prior_wait_ms", "prior_feedback_ms")
_SWITCHES = ("pasted", "tabbed_away", "timed_out", "interrupted")


class Observed(NamedTuple):
    """What the browser saw. Its fields are `Event`'s, and `students.logs.details` describes each."""

    client_at: datetime | None = None
    client_ms: int | None = None
    pasted: bool | None = None
    tabbed_away: bool | None = None
    steps_ms: Sequence[int | None] | None = None
    first_key_ms: int | None = None
    timed_out: bool | None = None
    rating_ms: int | None = None
    hidden_ms: int | None = None
    interrupted: bool | None = None
    prior_wait_ms: int | None = None
    prior_feedback_ms: int | None = None


UNOBSERVED = Observed()


def whole(text: str) -> int | None:
    return int(text) if text.isascii() and text.isdigit() and len(text) <= 15 else None


def observed_in(form: QueryDict) -> Observed:
    """A browser's clock may be absurd. That costs the reading, never the answer."""
    read: dict[str, Any] = {
        name: whole(form.get(name, "")) for name in (*_LENGTHS, *_SWITCHES) if name in form
    }
    read |= {name: bool(read[name]) for name in _SWITCHES if read.get(name) is not None}
    if (at := whole(form.get("client_at", ""))) is not None and at < _YEAR_3000_MS:
        read["client_at"] = datetime.fromtimestamp(at / 1000, UTC)
    if "steps_ms" in form:
        read["steps_ms"] = [whole(each) for each in form.get("steps_ms", "").split(",", MOST_STEPS)]
    return Observed(**read)


def logged(scene: Scene, kind: Kind, observed: Observed) -> dict[str, Any]:
    """The fields of its event. What was intended is never taken from the browser."""
    steps = [milliseconds(step.seconds) for step in scene.trial.steps] if scene.trial else []
    seconds = scene.seconds(kind)
    return observed._asdict() | {
        "steps_planned_ms": steps or None,
        "steps_ms": observed.steps_ms if len(observed.steps_ms or ()) == len(steps) else None,
        "planned_ms": milliseconds(seconds) or None,
        "timed_out": observed.timed_out if seconds and kind.has_deadline else None,
        "feedback_planned_ms": milliseconds(scene.feedback_seconds(kind)) or None,
    }


def milliseconds(seconds: float) -> int:
    return round(1000 * seconds)
