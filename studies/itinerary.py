"""From a design to what one condition goes through: its visits, and the script of each. No database."""

from collections.abc import Iterable
from typing import NamedTuple

from cards.blocks import dealing
from cards.blocks.citing import filled, is_cite
from cards.blocks.parts import every_block
from cards.blocks.script import Script, cited_by_paper
from cards.blocks.trials import Trial
from cards.deck import Deck
from cards.play import Play
from cards.protocol import Protocol
from cards.settings import SettingError, fields_of, under
from studies.schema import ConditionDesign, Design
from studies.visit_schema import MOST_VISITS, Visit


class Occasion(NamedTuple):
    """One time that a visit takes place, with the condition's values filled in.

    Attributes:
        name: The visit's, or `week-2` where it repeats. Its session has this label.
        visit, trials: Their settings.
        since: The name of the occasion from whose end its delay counts. Empty for the first.
        after_days: That delay.
    """

    name: str
    visit: Visit
    trials: dict[str, Trial]
    since: str
    after_days: float


class Itinerary:
    """What the people of one condition go through.

    Attributes:
        occasions: In order.
        cells: How many counterbalancing cells it has. A person's is a number below that.
    """

    def __init__(self, design: Design, condition: ConditionDesign) -> None:
        self._factors = design.within
        self.occasions: list[Occasion] = []
        values = {
            "condition": condition.name,
            **cited_by_paper(Protocol.parse(condition.protocol)),
            **condition.values,
        }
        for index, written in enumerate(design.visits):
            with under("visits", index):
                visit = filled(written, values)
                _refuse_cites(visit, ("when", "repeat"))
            for number in range(1, visit.repeat + 1) if visit.when else ():
                if len(self.occasions) == MOST_VISITS:
                    raise SettingError(f"There can be {MOST_VISITS} visits, counting repeats.", ("visits",))
                counted = values | {"number": number, "previous": number - 1}
                with under("visits", index):
                    own = filled(visit, counted)
                    _refuse_cites(own, fields_of(Visit))
                self._add(own, number, _trials(design, counted))
        blocks = (block for each in self.occasions for block in each.visit.blocks)
        self.cells = dealing.cell_count(self._factors, blocks)

    def occasion(self, name: str) -> Occasion:
        return next(each for each in self.occasions if each.name == name)

    def first_script(self, deck: Deck, cell: int, seed: int) -> Script:
        """`deck` faces the condition's direction."""
        return self._script(self.occasions[0], cell, dealing.deal(deck, self._factors, cell, seed))

    def later_script(self, name: str, cell: int, last: Play, last_name: str) -> Script:
        """`last` is the latest visit that this person began."""
        return last.followed_by(self._script(self.occasion(name), cell, {}), last_name)

    def _script(self, occasion: Occasion, cell: int, dealt: dict[str, list[str]]) -> Script:
        blocks = occasion.visit.blocks
        named = {name for _, block in every_block(blocks) for name in (block.trial, block.first_trial)} - {""}
        used = {
            name: trial
            for name, trial in occasion.trials.items()
            if name in named or named - occasion.trials.keys()
        }
        return Script(blocks, used, occasion.name, dealt, dealing.order_row(self._factors, cell))

    def _add(self, visit: Visit, number: int, trials: dict[str, Trial]) -> None:
        """Repeats that count from a named visit keep to a calendar. Otherwise each counts from the last."""
        name = f"{visit.name}-{number}" if visit.repeat > 1 else visit.name
        anchors = [each.name for each in self.occasions if visit.since in ("", each.visit.name)]
        days = visit.after_days * (number if visit.since else 1) if anchors else 0
        self.occasions.append(Occasion(name, visit, trials, anchors[-1] if anchors else "", days))


def _refuse_cites(visit: Visit, names: Iterable[str]) -> None:
    for name in names:
        if is_cite(value := getattr(visit, name)):
            raise SettingError(f"The condition has no value {value}.", (name,))


def _trials(design: Design, values: dict[str, object]) -> dict[str, Trial]:
    trials = {}
    for name, trial in design.trials.items():
        with under("trials", name):
            trials[name] = filled(trial, values)
    return trials
