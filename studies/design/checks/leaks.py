"""Whether a trial shows the answer that it asks for. In training that may be meant, as in copying."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from cards.blocks import sides
from cards.blocks.citing import cited, filled
from cards.blocks.filters import Columns
from cards.blocks.scenes import sides_of
from cards.blocks.trials import Trial
from cards.protocol import Protocol

_MOST_TRIED = 50  # items; enough to tell the rule from the exception


def leak(trial: Trial, columns: Columns, items: Sequence[int], protocol: Protocol) -> str:
    """Only what holds for most items, since one answer may be a word of its own sentence by chance."""
    tried = items[:: len(items) // _MOST_TRIED + 1]
    found = Counter(text for item in tried for text in set(_leaks(trial, columns, item, protocol)))
    return min((text for text, count in found.items() if count > len(tried) / 2), default="")


def _leaks(written: Trial, columns: Columns, item: int, protocol: Protocol) -> Iterator[str]:
    trial = filled(written, columns.values(item, cited(written)))
    shown, asked = facing = sides_of(trial, protocol)
    if not asked or trial.respond in ("none", "rate"):
        return
    if shown == asked:
        yield f"has the column {asked} as both its prompt and its answer."
    if asked in cited(written.task):
        yield f"gives the answer away: its instruction cites {{{asked}}}."
    deck = columns.deck
    cell = deck.items[item].cell
    by_deck = deck.with_prompt if facing == sides.OWN_SIDES and protocol.show_columns else ()
    answer = re.compile(rf"(?<!\w){re.escape(cell(asked).words)}(?!\w)", re.IGNORECASE)
    is_recalled = cell(asked).words and trial.respond != "choose"  # a hint may list a choice's options
    for name in trial.show or by_deck:
        if name == asked or (is_recalled and answer.search(cell(name).words)):
            source = "" if trial.show else " The deck shows it: change that, or name other columns to show."
            yield f"gives the answer away in the column {name}, beside the prompt.{source}"
