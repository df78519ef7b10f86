"""When a card is turned over and self-graded, in place of the kind that its policy chose."""

from cards.item import Item
from cards.kinds import FLIP, Kind
from cards.protocol import ALWAYS, NEVER, Protocol


def suited(protocol: Protocol, item: Item, kind: Kind) -> Kind:
    """`kind`, unless the protocol flips such a card."""
    if protocol.flips == NEVER or kind.is_scored_later:
        return kind
    # An answer that is too long for an option is also too long for an example's few seconds.
    unfit = item.is_beyond_typing if kind.is_typed else not item.can_be_offered
    return FLIP if unfit or protocol.flips == ALWAYS else kind


def may_distract(protocol: Protocol, item: Item, other: Item) -> bool:
    """Whether `other`'s answer may stand beside `item`'s. A lone picture among words would stand out."""
    if protocol.flips != NEVER and not other.can_be_offered:
        return False
    if not (item.answer_html or other.answer_html):
        return True
    right, wrong = item.cell("answer"), other.cell("answer")
    return right.medium == wrong.medium and right.html != wrong.html
