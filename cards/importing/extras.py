"""The columns beside prompt and answer: what they are called, and when a card shows them."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, count

from cards.deck import Deck
from cards.errors import InputError
from cards.importing import headings, languages
from cards.importing.markup import tidy
from cards.own_columns import HTML_SUFFIX, OWN_COLUMNS
from cards.tables import column_key
from cards.text import normalise

_LONGEST_NAME = 60  # chosen by judgement
_MOST_AFTER = 4  # chosen by judgement, for a phone
# A heading with none of these may be an experimenter's condition, or a wrong option, so it is not shown.
_HELPFUL = headings.READINGS | set(
    """article audio beispiel column comment ejemplo example explanation extra gender gloss hint image
    infinitive meaning mnemonic note picture plural pos remark sentence sound speech traditional
    translation usage""".split()  # noqa: SIM905
)
_LATIN = "[A-Za-z]"


def column_names(wanted: Iterable[str]) -> list[str]:
    """Distinct, and none that deck CSV would take for its own."""
    names: dict[str, str] = {}
    for heading in wanted:
        name = tidy(heading[:_LONGEST_NAME])
        name = "topics" if column_key(name) == "tags" else name
        for numbered in chain([name], (f"{name} {number}" for number in count(2))):
            key = column_key(numbered)
            if key and key not in names and key not in OWN_COLUMNS and not key.endswith(HTML_SUFFIX):
                names[key] = numbered
                break
    return list(names.values())


def showable(deck: Deck) -> list[str]:
    """A synonym card has its own rules for its sentences."""
    hidden = {"prompt", "answer", "tags", "quiz"}
    if deck.sentence_share:
        hidden |= {"definition", "high_context", "low_context"}
    return [name for name in deck.columns if name not in hidden]


def with_default_showing(deck: Deck, answer_heading: str) -> Deck:
    """A reading of the prompt goes with it, unless it is what is asked. Other help follows the answer."""
    others = dict.fromkeys(name for item in deck.items for name, _ in item.columns)
    helpful = [name for name in others if _is_helpful(deck, name)]
    prompts, answers = [item.prompt for item in deck.items], [item.answer for item in deck.items]
    # Between two sides in one script, nothing says which of them a reading belongs to.
    is_translated = (
        not languages.is_mostly(_LATIN, prompts)
        and languages.is_mostly(_LATIN, answers)
        and not _is_reading(answer_heading)
        and not languages.is_reading(answers, prompts)
    )
    early = [name for name in helpful if is_translated and _is_reading(name) and not gives_away(deck, name)]
    late = [name for name in helpful if name not in early[:1]]
    return replace(deck, with_prompt=tuple(early[:1]), after_answer=tuple(late[:_MOST_AFTER]))


def with_languages(deck: Deck) -> Deck:
    """Fill in those that are empty, where the letters say."""
    name = next(filter(_is_reading, deck.columns), "")
    readings = [item.cell(name).text for item in deck.items]

    def of(side: str) -> str:
        cells = [item.cell(side) for item in deck.items]
        ruby = [cell.html for cell in cells if "<rt>" in cell.html]
        return languages.of_texts([cell.text for cell in cells], readings) or languages.of_texts(ruby)

    return replace(
        deck,
        prompt_language=deck.prompt_language or of("prompt"),
        answer_language=deck.answer_language or of("answer"),
    )


def gives_away(deck: Deck, column: str) -> bool:
    """Whether it holds the answer in more than a few items, as loanwords do."""
    told = sum(normalise(item.answer) in normalise(item.cell(column).text) for item in deck.items)
    return told > len(deck.items) / 10


def chosen_columns(deck: Deck, typed: str) -> tuple[str, ...]:
    """From headings or the numbers of unheaded columns, between commas. "none" chooses none."""
    offered = showable(deck)
    known = {column_key(name).removeprefix("column_"): name for name in offered}
    known |= {column_key(name): name for name in offered}
    parts = [typed] if column_key(typed) in known else typed.split(",")
    keys = [key for key in map(column_key, parts) if key in known or key not in ("", "none")]
    if unknown := [key for key in keys if key not in known]:
        listed = f"The others are {', '.join(offered)}." if offered else "It has no others."
        raise InputError(f"The deck has no column {unknown[0][:40]!r} beside its prompt and answer. {listed}")
    return tuple(dict.fromkeys(known[key] for key in keys))


def _is_reading(heading: str) -> bool:
    return 0 < len(words := headings.meaning(heading)) == len(words & headings.READINGS)


def _is_helpful(deck: Deck, name: str) -> bool:
    cells = [cell for item in deck.items if (cell := item.cell(name)).text]
    if languages.is_mostly("src=", [cell.html or " " for cell in cells]):
        return True
    texts = [cell.text for cell in cells]
    is_bookkeeping = languages.is_mostly(r"^[\W\d]*$|^https?:|^\S+\.\w{3}$", texts) or (
        len(texts) > 8 * len(set(texts)) and name.startswith("column ")
    )
    words = headings.meaning(name)
    is_named = bool(words & _HELPFUL) or name.lower() in languages.CODE_OF
    return is_named and not words & {"id", "type"} and not is_bookkeeping
