"""A session's turns, as the models read them."""

from cards.deck import Deck
from cards.play import as_attempt
from cards.policies import Turn
from models_pkt.events import Event, encode
from models_pkt.lexicon import Lexicon


def event_of(deck: Deck, lexicon: Lexicon, turn: Turn) -> Event:
    event = encode(lexicon, as_attempt(deck, turn))
    if event is None:
        raise ValueError("synonym cards are not traced")
    return event
