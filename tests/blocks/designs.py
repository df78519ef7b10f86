"""Small designs, and the cards that they give."""

import tomllib

from cards.cells import Cell
from cards.deck import Deck
from cards.item import Item
from studies.design.sampling import sample_people
from studies.schema import Design

START = 'format = 2\ntitle = "T"\nconsent = "C"\n'
TRIALS = '[trials]\nread = { respond = "none" }\nask = { respond = "type" }\n'


def words(count=12, **columns):
    """Each further column is a function of the item's position."""
    return Deck(
        tuple(
            Item(f"w{n}", (f"m{n}",), columns=tuple((name, Cell(str(of(n)))) for name, of in columns.items()))
            for n in range(count)
        )
    )


def design(text, trials=TRIALS):
    conditions = "" if "[[conditions]]" in text else '[[conditions]]\nname = "all"\n'
    return Design.parse(tomllib.loads(START + conditions + trials + text))


def one_visit(*blocks):
    return f'[[visits]]\nname = "main"\nblocks = [{", ".join(blocks)}]\n'


def people(text, deck=None, count=1, right=1.0, trials=TRIALS):
    parsed = design(text, trials)
    return list(
        sample_people(parsed, {each.name: deck or words() for each in parsed.conditions}, count, right)
    )


def cards(person, block=""):
    return [each for visit in person.visits for each in visit.cards if each.scene.slot.path.startswith(block)]


def items(person, block=""):
    return [each.card.item for each in cards(person, block)]
