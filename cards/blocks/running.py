"""The interpreter: from a script, a seed and how each card went, to the place of the next card.

It reads no database and no clock, so replaying a session's log brings it to where it was.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain, islice, repeat
from random import Random
from typing import NamedTuple

from cards.blocks import ordering
from cards.blocks.citing import cited, filled_text
from cards.blocks.dealing import latin_order
from cards.blocks.filters import Columns
from cards.blocks.parts import MOST_CARDS, MOST_ROUNDS, TEST, TRAINING, Block, Selection
from cards.blocks.past import Past
from cards.blocks.script import Script
from cards.errors import InputError
from cards.policies import Setup
from cards.questions import Question, number_in
from cards.steps import NO_ITEM
from cards.text import split_cell


class Slot(NamedTuple):
    """Where a card stands in a script.

    Attributes:
        block, path: The innermost block, and the names that lead to it.
        role: Training, test or practice.
        round: Of the nearest block that has more than one, from 1. A filler's is 0.
        pool: The block's items. Empty for a policy that has the whole deck.
        item: `NO_ITEM` on a page, and None where the block's policy chooses.
        position, total: Its place among the cards that can be counted in advance. A total of 0 is unknown.
        question: That of a page.
        opens: Whether it is the first since its block was entered.
    """

    block: Block
    path: str
    role: str
    round: int = 1
    pool: Sequence[int] = ()
    item: int | None = None
    position: int = 1
    total: int = 0
    question: Question | None = None
    opens: bool = False


class Run:
    """A script under way. Add each answered card to `past` before taking the next of its `slots`.

    Attributes:
        set_aside: Items that no further block shows.
        stopped: Whether a criterion was not met that ends the study.
        offered: By a block's path and a selection's number (0 is its own), the most items that a sample had.
    """

    def __init__(self, script: Script, setup: Setup) -> None:
        self.script, self._setup = script, setup
        self.columns, self.past = Columns(setup.deck, script.dealt), Past(script.visit, script.past)
        self.set_aside, self.stopped = set(script.set_aside), False
        self.offered: Counter[tuple[str, int]] = Counter()
        self._entries: Counter[str] = Counter()
        self._block_began = 0
        self.slots: Iterator[Slot] = islice(self._visit(), MOST_CARDS)
        if script.fewest_cards:
            self.slots = (self._numbered(slot) for slot in self.slots)

    def for_item(self, setting: object, item: int) -> str:
        """One of a block's settings that may cite a column."""
        return filled_text(str(setting), self.columns.values(item, cited(setting)))

    def _numbered(self, slot: Slot) -> Slot:
        position, total = self.script.place_after(self.past)
        return slot._replace(position=position, total=total)

    def _visit(self) -> Iterator[Slot]:
        for block in self.script.blocks:
            self._block_began = len(self.past.cards)
            yield from self._enter(Slot(block, block.name, TRAINING, pool=range(len(self._setup.deck.items))))

    def _enter(self, at: Slot) -> Iterator[Slot]:
        """`at` has the pool, the role and the round of the block that holds this one."""
        block = at.block
        if not block.when or self.stopped:
            return
        rng = Random(f"{self._setup.seed}:{at.path}:{self._entries[at.path]}")
        self._entries[at.path] += 1
        at = at._replace(role=block.role or at.role)
        if block.is_page:
            slots = self._pages(at)
        elif block.order == "policy":
            slots = self._chosen(at, rng)
        else:
            at = at._replace(pool=self._select(at, rng))
            slots = self._chunks(at, rng)
        for number, slot in enumerate(islice(slots, block.cap)):
            yield slot if number or block.blocks else slot._replace(opens=True)
        if block.at_cap != "go_on" and (unlearned := self._unlearned(block, at.pool)):
            self.stopped |= block.at_cap == "stop"
            self.set_aside.update(unlearned)

    def _select(self, at: Slot, rng: Random) -> list[int]:
        block, chosen = at.block, list[int]()
        self.offered[at.path, 0] += 0
        for number, selection in enumerate((block, *block.also)):
            if selection.when and selection.sample != 0:
                found = self._matching(at, selection)
                limit = selection.sample
                self.offered[at.path, number] = max(self.offered[at.path, number], len(found))
                chosen += found if limit is None else rng.sample(found, min(limit, len(found)))
        fillers = set(self._fillers(block))
        return [item for item in dict.fromkeys(chosen) if item not in fillers]

    def _matching(self, at: Slot, selection: Selection) -> list[int]:
        wanted = selection.items
        if at.role != TEST and not at.block.blocks:
            wanted = {"quiz": "false"} | wanted
        found = at.pool
        if selection.past:
            found = list(
                filter(self.past.items_that(selection.past, selection.past_in, self._block_began), found)
            )
        return [item for item in self.columns.matching(found, wanted) if item not in self.set_aside]

    def _fillers(self, block: Block) -> Sequence[int]:
        return (
            self.columns.matching(range(len(self._setup.deck.items)), block.fillers) if block.fillers else ()
        )

    def _pages(self, at: Slot) -> Iterator[Slot]:
        questions = at.block.questions or (None,)
        for position, question in enumerate(questions, 1):
            yield at._replace(item=NO_ITEM, question=question, position=position, total=len(questions))

    def _chosen(self, at: Slot, rng: Random) -> Iterator[Slot]:
        block, items = at.block, self._setup.deck.items
        has_all = not (block.narrows or block.also or self.set_aside) and isinstance(at.pool, range)
        pool = () if has_all else [item for item in self._select(at, rng) if not items[item].quiz]
        total = self._setup.protocol.cards if block.cap is None else block.cap
        for position in range(1, total + 1) if has_all or pool else ():
            yield Slot(block, at.path, at.role, at.round, pool, None, position, total)

    def _chunks(self, at: Slot, rng: Random) -> Iterator[Slot]:
        block, items = at.block, at.pool
        if block.chunk or block.order == "fixed":
            items = ordering.arranged(block, items, self.columns, rng)
        size = block.chunk or len(items) or 1
        chunks = [items[start : start + size] for start in range(0, len(items) or 1, size)]
        run = self._rounds if block.lag is None else self._at_lags
        slots = (slot for chunk in chunks for slot in run(at, chunk, rng))
        if block.blocks or (block.lag is None and (block.drop_after or block.until)):
            return slots
        is_fixed = not (block.fillers or block.drop_after or block.until)
        total = block.rounds * sum(self._number(block.times, item) for item in items) if is_fixed else 0
        total = min(total, block.cap or total)
        return (slot._replace(position=position, total=total) for position, slot in enumerate(slots, 1))

    def _rounds(self, at: Slot, items: Sequence[int], rng: Random) -> Iterator[Slot]:
        block = at.block
        inner = list(block.blocks)
        if block.order == "fixed":
            rng.shuffle(inner)
        for number in range(1, block.rounds + 1):
            if block.until and not self._unlearned(block, items):
                return
            this_round = at._replace(round=number) if block.rounds > 1 else at
            kept = [item for item in items if not self._is_dropped(block, item)]
            slots = self._inner(this_round, inner, kept, rng) if inner else self._round(this_round, kept, rng)
            if (first := next(slots, None)) is None:
                return  # and so would every later round be empty
            yield first
            yield from slots

    def _inner(self, at: Slot, blocks: list[Block], items: Sequence[int], rng: Random) -> Iterator[Slot]:
        if at.block.order == "latin":
            blocks = [blocks[index] for index in latin_order(len(blocks), self.script.row)]
        elif at.block.order == "shuffled":
            rng.shuffle(blocks)
        for block in blocks:
            yield from self._enter(at._replace(block=block, path=f"{at.path}.{block.name}", pool=items))

    def _round(self, at: Slot, items: Sequence[int], rng: Random) -> Iterator[Slot]:
        block = at.block
        cards = [item for item in items for _ in range(self._number(block.times, item))]
        if block.order != "fixed":
            cards = ordering.arranged(block, cards, self.columns, rng)
        last = self.past.cards[-1] if self.past.cards else None
        is_again = (
            last and cards and (last.visit, last.block, last.item) == (self.past.visit, at.path, cards[0])
        )
        if is_again and block.order in ("", "shuffled"):  # or a round could begin as the last one ended
            cards[0], cards[-1] = cards[-1], cards[0]
        for position, item in enumerate(cards, 1):
            if not self._is_dropped(block, item):
                yield at._replace(item=item, position=position, total=len(cards))

    def _at_lags(self, at: Slot, items: Sequence[int], rng: Random) -> Iterator[Slot]:
        block = at.block
        first = replace(block, trial=block.first_trial) if block.first_trial else block

        def offsets(item: int) -> list[int]:
            lags = lags_for(block.lag, item, self.columns) if isinstance(block.lag, str) else [block.lag or 0]
            places = accumulate((lag + 1 for lag in chain(lags, repeat(lags[-1]))), initial=0)
            return list(islice(places, block.rounds * self._number(block.times, item)))

        def is_wanted(item: int) -> bool:
            return not self._is_dropped(block, item) and (
                not block.until or bool(self._unlearned(block, [item]))
            )

        fillers = self._fillers(block)
        ordered = ordering.arranged(block, items, self.columns, rng)
        planned = {item: offsets(item) for item in items}
        for item, number in ordering.at_lags(
            ordered, planned.__getitem__, is_wanted, rng.sample(fillers, len(fillers))
        ):
            yield at._replace(block=block if number > 1 else first, item=item, round=number)

    def _is_dropped(self, block: Block, item: int) -> bool:
        return item in self.set_aside or 0 < self._number(block.drop_after, item) <= self._rights(block, item)

    def _unlearned(self, block: Block, items: Sequence[int]) -> list[int]:
        return [item for item in items if self._rights(block, item) < self._number(block.until, item)]

    def _rights(self, block: Block, item: int) -> int:
        since = {"block": self._block_began, "visit": self.past.began, "study": 0}[block.count_from]
        return self.past.rights(item, since, in_a_row=block.in_a_row)

    def _number(self, setting: int | str | None, item: int) -> int:
        return whole_for(setting, item, self.columns) if isinstance(setting, str) else setting or 0


def whole_for(setting: str, item: int, columns: Columns) -> int:
    """A block's count that cites a column. An empty cell is 0."""
    return _whole(filled_text(setting, columns.values(item, cited(setting))), setting, item, columns)


def lags_for(setting: str, item: int, columns: Columns) -> list[int]:
    """A cell such as 1|5|9 gives an item's lags in turn."""
    texts = split_cell(filled_text(setting, columns.values(item, cited(setting)))) or [""]
    return [_whole(text.strip(), setting, item, columns) for text in texts]


def _whole(text: str, setting: str, item: int, columns: Columns) -> int:
    number = number_in(text or "0")
    if number is None or number % 1 or not 0 <= number <= MOST_ROUNDS:
        prompt = columns.deck.items[item].prompt[:40]
        raise InputError(f"{setting} of “{prompt}” is “{text[:40]}”, not a whole number up to {MOST_ROUNDS}.")
    return int(number)
