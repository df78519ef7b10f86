"""A deck as a trial puts it: other columns as its sides, and every item in the same position."""

from dataclasses import replace
from typing import NamedTuple

from cards.cells import Cell
from cards.deck import PRODUCTION, Deck
from cards.item import Item
from cards.text import split_cell

OWN_SIDES = ("prompt", "answer")


class Sides(NamedTuple):
    """The columns of a trial.

    Attributes:
        prompt, answer, options, show, after: As a trial has them, once its direction is applied.
        turn: Which value of each list is used, from 0. None leaves lists whole.
    """

    prompt: str
    answer: str
    options: str
    show: tuple[str, ...]
    after: tuple[str, ...]
    turn: int | None


def put(deck: Deck, sides: Sides) -> Deck:
    """Items' own options follow the deck's items, so that a choice among them is like any other."""
    if sides == (*OWN_SIDES, "", (), (), None):
        return deck
    if sides not in deck.views:
        deck.views[sides] = _view(deck, sides)
    return deck.views[sides]


def bare(deck: Deck) -> Deck:
    """Without the further columns that it would show."""
    if not (deck.with_prompt or deck.after_answer):
        return deck
    if "bare" not in deck.views:
        deck.views["bare"] = replace(deck, with_prompt=(), after_answer=())
        deck.views["bare"].position_of.update(deck.position_of)
    return deck.views["bare"]


def own_options(view: Deck, item: int, column: str) -> list[int]:
    """With the right one first, if there is one."""
    asked = view.items[item]
    others = (option.text for option in listed(asked.cell(column)) if option.text not in asked.answers)
    return [item] * bool(asked.answer) + [
        view.position_of[_option_id(text)] for text in dict.fromkeys(others)
    ]


def listed(cell: Cell) -> list[Cell]:
    texts, markups = split_cell(cell.text), split_cell(cell.html)
    if len(markups) != len(texts):
        markups = [""] * len(texts)
    return [
        Cell(text.strip(), html.strip()) for text, html in zip(texts, markups, strict=True) if text.strip()
    ]


def _option_id(text: str) -> str:
    return f"option {text}"


def _view(deck: Deck, sides: Sides) -> Deck:
    items = [item if sides.turn is None else _in_turn(item, sides) for item in deck.items]
    options = {each.text: each for item in items for each in listed(item.cell(sides.options))}
    languages = {"prompt": deck.prompt_language, "answer": deck.answer_language}
    is_usual = (sides.prompt, sides.answer) == OWN_SIDES
    return replace(
        deck,
        items=(
            *(_with_sides(deck, item, sides) for item in items),
            *(
                Item(text, (text,), quiz=True, answer_html=html, id=_option_id(text))
                for text, html in options.values()
            ),
        ),
        prompt_language=languages.get(sides.prompt, ""),
        answer_language=languages.get(sides.answer, ""),
        with_prompt=sides.show or (deck.with_prompt if is_usual else ()),
        after_answer=sides.after or (deck.after_answer if is_usual else ()),
    )


def _with_sides(deck: Deck, item: Item, sides: Sides) -> Item:
    shown, asked = item.cell(sides.prompt), item.cell(sides.answer)
    answers = item.answers
    if sides.answer == "prompt":
        answers = (deck.unnumbered(item),)
        if sides.prompt == "answer":  # every word with this meaning is right
            turned = deck.facing(PRODUCTION)
            answers = tuple(dict.fromkeys(answers + turned.items[turned.position_of[item.id]].answers))
    elif sides.answer != "answer":
        accepted = listed(asked) or [Cell()]
        asked, answers = accepted[0], tuple(each.text for each in accepted)
    return replace(item, prompt=shown.text, prompt_html=shown.html, answers=answers, answer_html=asked.html)


def _in_turn(item: Item, sides: Sides) -> Item:
    def value(cell: Cell) -> Cell:
        values = listed(cell) or [cell]
        return values[(sides.turn or 0) % len(values)]

    return replace(
        item,
        high_context=value(Cell(item.high_context)).text,
        low_context=value(Cell(item.low_context)).text,
        columns=tuple((name, cell if name == sides.options else value(cell)) for name, cell in item.columns),
    )
