"""The pictures and sounds that a visit may show, for its page to load before the first card."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from cards.blocks.filters import Columns
from cards.blocks.parts import Block
from cards.deck import Deck
from cards.media.formats import is_sound
from cards.media.naming import files_in, files_of
from students.models import Session
from students.sessions.playing import as_it_stands

# Chosen by judgement. A visit with more is likely to sample them, so each card's own are loaded before it.
MOST_PRELOADED = 600


class Preload(NamedTuple):
    """Stored names. They are hashes, in their own order, so nothing tells which belong together.

    Attributes:
        has_sound: Whether the visit has, even where there are too many files to list.
    """

    pictures: list[str]
    sounds: list[str]
    has_sound: bool


def preload_of(session: Session) -> Preload | None:
    """None outside a study, and for a visit that is all text."""
    if not (session.is_scripted and _has_files(session.deck)):
        return None
    run, items = as_it_stands(session)[0].run, session.deck.items
    reached = set(_reached(run.script.blocks, range(len(items)), run.columns))
    if not (names := sorted(files_of(*(items[item] for item in reached)))):
        return None
    listed = names if len(names) <= MOST_PRELOADED else []
    pictures = [name for name in listed if not is_sound(name)]
    return Preload(pictures, list(filter(is_sound, listed)), any(map(is_sound, names)))


@lru_cache(maxsize=16)
def _has_files(deck: Deck) -> bool:
    return bool(files_in(deck))


def _reached(blocks: Sequence[Block], pool: Sequence[int], columns: Columns) -> Iterator[int]:
    """By their filters alone: which of those items come up may depend on the answers."""
    for block in blocks:
        if not block.when or block.is_page:
            continue
        found = [item for each in (block, *block.also) for item in columns.matching(pool, each.items)]
        yield from _reached(block.blocks, list(set(found)), columns) if block.blocks else found
        if block.fillers:
            yield from columns.matching(range(len(columns.deck.items)), block.fillers)
