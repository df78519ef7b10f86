"""Choosing the deck that each imported session is stored against."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db.models import Q

from cards import bundled, store
from cards.blocks.sides import OWN_SIDES
from cards.deck import PRODUCTION, RECOGNITION, Deck
from cards.errors import InputError
from cards.models import DeckVersion, StoredDeck
from cards.tables import row_error
from students.logs.further import ITEM, cached_item_cells, column_name
from students.logs.rows import LogRow, Setting, quoted
from students.logs.spelling import CORRECTED, Speller
from students.logs.spool import Sitting
from students.models import Session

VERSION_DIGITS = 12  # chosen by judgement
_SIDES = [column_name(ITEM, side) for side in OWN_SIDES]  # which follow a correction, as its rows do


def version_id(version: DeckVersion) -> str:
    """Named by content, so that it means the same on every site. The `v` keeps it text in a spreadsheet."""
    return "v" + version.checksum[:VERSION_DIGITS]


class Fitted(NamedTuple):
    """A session of a file, with the deck that it is on.

    Attributes:
        version: The id of that `DeckVersion`.
        deck: That version, facing `direction`.
        rows: Spelled as in that deck.
        corrected: Whether some were known only by their ids.
    """

    version: int
    direction: str
    deck: Deck
    rows: list[LogRow]
    corrected: bool


class DeckChooser:
    """Finds the stored deck for each session of one file, among those that the user may use."""

    def __init__(self, name: str, user: User | None, given: Sequence[DeckVersion]) -> None:
        self._name, self._given = name, [version.pk for version in given]
        self._usable = store.usable_decks(user) if user else StoredDeck.objects.all()
        self._versions, self._speller = cache(self._find_versions), cache(self._make_speller)
        self._item_cells = cached_item_cells(cache(store.load))
        self._stands_for: dict[int, dict[str, bool]] = {}
        self._inexact: set[tuple[str, str]] = set()

    def fit(self, sitting: Sitting, stored: Session | None) -> Fitted:
        """The first deck with all its phrases, or else its items. `stored` is the session, if it is here."""
        setting = sitting.setting
        named = self._versions(setting.deck, setting.deck_version)
        versions = [*([stored.deck_version_id] if stored else ()), *named]
        errors = []
        # A learner's own export names the skill, which on a table of forms is the other direction.
        directions = sorted([RECOGNITION, PRODUCTION], key=lambda each: each != setting.direction)
        by_phrase = product([False], versions, directions)
        by_id = product([True], versions, directions[:1])  # an id is the same either way round
        for corrected, version, direction in (*by_phrase, *by_id):
            deck, speller = self._speller(version, direction)
            try:
                rows = speller.spell(sitting, corrected=corrected)
            except InputError as error:
                errors.append(error)
                continue
            self._refuse_a_copy(sitting, version, corrected)
            rows = [self._beyond_the_deck(row, version) if row.further else row for row in rows]
            return Fitted(version, direction, deck, rows, corrected)
        if errors:
            raise errors[0]
        cause = (
            f"there is no deck named {quoted(setting.deck)} here" if setting.deck else "the log names no deck"
        )
        raise row_error(self._name, sitting.line, f"{cause}. Choose the deck that it is on.", "--deck")

    def warning(self, setting: Setting, fitted: Fitted) -> str | None:
        """For a session that is about to be stored."""
        if fitted.corrected:
            return f"{self._name}: {CORRECTED}"
        if (setting.deck, setting.deck_version) not in self._inexact:
            return None
        missing = f"version {quoted(setting.deck_version)} of the deck {quoted(setting.deck)} is not here"
        return f"{self._name}: {missing}. Its rows were stored with a deck that has the same phrases."

    def _beyond_the_deck(self, row: LogRow, version: int) -> LogRow:
        """What the deck says of an item need not be stored with each of its rows."""
        known, given = self._item_cells(version, row.item), row.further or {}
        own = {name: cell for name, cell in given.items() if known.get(name) != cell and name not in _SIDES}
        return row._replace(further=own)

    def _refuse_a_copy(self, sitting: Sitting, version: int, corrected: bool) -> None:
        """A copy of a deck, such as an enciphered one, has its ids and is no correction of it."""
        by_id = self._stands_for.setdefault(version, {})
        by_id[sitting.setting.deck] = corrected or by_id.get(sitting.setting.deck, False)
        if len(by_id) > 1 and any(by_id.values()):
            cause = f"the decks {' and '.join(map(quoted, by_id))} share only their item ids. Give both."
            raise row_error(self._name, sitting.line, cause, "--deck")

    def _find_versions(self, name: str, version: str) -> list[int]:
        """The very version that the log names, then the decks given, then the named deck's versions."""
        if name in bundled.NAMES:
            store.stored_version(name)
        allowed = Q(deck__in=self._usable) | Q(pk__in=self._given)  # which may still be hidden
        usable = DeckVersion.objects.filter(allowed).order_by("-pk").values_list("pk", flat=True)
        exact = None
        if len(version) > VERSION_DIGITS:
            same = usable.filter(checksum__startswith=version[1:].lower())
            if not (exact := same.filter(deck__name=name).first() or same.first()):
                self._inexact.add((name, version))
        return [*([exact] if exact else []), *self._given, *usable.filter(deck__name=name)]

    def _make_speller(self, version: int, direction: str) -> tuple[Deck, Speller]:
        deck = store.load(version).facing(direction)
        return deck, Speller(self._name, deck)
