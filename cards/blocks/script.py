"""One person's visit, with all that is settled before its first card."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from cards.blocks.citing import filled
from cards.blocks.parts import TEST, Block
from cards.blocks.past import Met, Past
from cards.blocks.trials import Trial
from cards.errors import InputError
from cards.outcomes import Outcome
from cards.protocol import Protocol
from cards.settings import read, written

FORMAT = 1
_ONLY_IF_SET = ("contrasts", "fewest_cards")  # so that a study's stored script is as it was
# The knowledge-tracing paper's session. What it cites are settings of the protocol.
PAPER_TRIALS = {"quiz": {"respond": "auto", "closed_vocabulary": "{closed_vocabulary}"}}
PAPER_QUIZ = {
    "name": "quiz",
    "role": TEST,
    "trial": "quiz",
    "notice": "Now a short quiz, with no feedback. Some phrases may be new to you: make your best guess.",
}
PAPER_BLOCKS = [
    {"name": "train", "order": "policy"},
    PAPER_QUIZ
    | {"past": "met", "past_in": "train", "sample": "{quiz_trained}"}
    | {"also": [{"when": "{quiz}", "items": {"quiz": True}}]},
]


@dataclass(frozen=True)
class Script:
    """What a session runs. The only cites that are left in it are of items' columns.

    Attributes:
        blocks, trials: The visit's blocks, and by name the trials that they use.
        visit: Its name. Empty outside a study.
        dealt: The columns that factors gave, each with a value for every position in the deck.
        row: This person's, in the Latin square of each block that is so ordered.
        past: Their earlier cards.
        set_aside: The items that they did not learn to a criterion, where the design then leaves them out.
        contrasts: Groups of items. A choice on one of them offers the others of its group first.
        fewest_cards: Those of a visit with no mistake. With it, cards are numbered through all the blocks.
    """

    blocks: Sequence[Block]
    trials: Mapping[str, Trial]
    visit: str = ""
    dealt: Mapping[str, Sequence[str]] = field(default_factory=dict)
    row: int = 0
    past: Sequence[Met] = ()
    set_aside: Sequence[int] = ()
    contrasts: Sequence[Sequence[int]] = ()
    fewest_cards: int = 0

    def place_after(self, past: Past) -> tuple[int, int]:
        """The next card's position and total. Each miss that comes round again adds one to the total."""
        own, repeating = past.cards[past.began :], {block.name for block in self.blocks if block.until}
        again = sum(card.outcome.is_miss and card.block in repeating for card in own)
        return len(own) + 1, self.fewest_cards + again

    def to_json(self) -> dict[str, Any]:
        given = {name: value for name, value in vars(self).items() if value or name not in _ONLY_IF_SET}
        return {"format": FORMAT, **written(given)}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Script":
        if stored["format"] > FORMAT:
            raise InputError("This session was begun by a newer Melil. Upgrade to go on with it.")
        given = {name: value for name, value in stored.items() if name != "format"}
        given["blocks"], given["trials"] = _parts(json.dumps([stored["blocks"], stored["trials"]]))
        given["past"] = [Met._make([*where, Outcome(outcome)]) for *where, outcome in stored["past"]]
        return cls(**given)


@lru_cache(maxsize=128)
def _parts(text: str) -> tuple[Sequence[Block], Mapping[str, Trial]]:
    """Checked once, since the people of a condition have the same."""
    blocks, trials = json.loads(text)
    return [read(Block, each) for each in blocks], {name: read(Trial, each) for name, each in trials.items()}


def paper_script(protocol: Protocol) -> Script:
    """Training by the protocol's policy, and then its quiz if it has one."""
    return _paper_script(**cited_by_paper(protocol))


def quiz_on(items: Iterable[int], protocol: Protocol, *, training: bool) -> Script:
    """The paper's, but that its quiz asks these items."""
    paper = paper_script(protocol)
    quiz = read(Block, PAPER_QUIZ | {"past": "met", "past_in": "last_visit"})
    past = [Met("earlier", "", "", item, Outcome.SHOWN) for item in items]
    return Script([*paper.blocks[:training], quiz], paper.trials, past=past)


def cited_by_paper(protocol: Protocol) -> dict[str, object]:
    return {name: getattr(protocol, name) for name in ("quiz", "quiz_trained", "closed_vocabulary")}


@lru_cache(maxsize=64)
def _paper_script(**values: object) -> Script:
    return Script(
        [filled(read(Block, each), values) for each in PAPER_BLOCKS],
        {name: filled(read(Trial, each), values) for name, each in PAPER_TRIALS.items()},
    )
