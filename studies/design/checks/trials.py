"""Whether a block's trial can be put for each of the items that may reach it."""

from collections.abc import Iterator, Mapping, Sequence

from cards.blocks.citing import cited, filled, filled_text, is_cite
from cards.blocks.filters import Columns
from cards.blocks.parts import COUNTS_BY_ITEM, TEST
from cards.blocks.running import lags_for, whole_for
from cards.blocks.scenes import sides_of
from cards.blocks.sides import OWN_SIDES, listed
from cards.blocks.trials import Trial
from cards.errors import InputError
from cards.protocol import Protocol
from cards.settings import fields_of
from studies.design.checks import leaks
from studies.design.checks.finding import Finding, Located

_OWN_WORDS = ("task", "rating", "scale")  # in which braces may be text


def findings(
    where: Located,
    trials: Mapping[str, Trial],
    columns: Columns,
    items: Sequence[int],
    fillers: Sequence[int],
    protocol: Protocol,
) -> Iterator[Finding]:
    block = where.block
    for setting in filter(lambda name: isinstance(getattr(block, name), str), COUNTS_BY_ITEM):
        try:
            for item in items:
                (lags_for if setting == "lag" else whole_for)(getattr(block, setting), item, columns)
        except InputError as error:
            yield Finding((*where.place, setting), f"{where.title}: {error}")
    users: dict[tuple[str, str], list[int]] = {}
    for setting, own in (
        ("trial", items),
        ("first_trial" if block.first_trial else "trial", [*items, *fillers]),
    ):
        for item in own if (given := getattr(block, setting)) else ():
            users.setdefault((setting, filled_text(given, columns.values(item, cited(given)))), []).append(
                item
            )
    for (setting, name), own in users.items():
        place, own = (*where.place, setting), list(dict.fromkeys(own))
        if not name:
            lacking = _named(columns, own[0])
            text = f"takes its trial from {getattr(block, setting)}, which is empty for {lacking}."
            yield Finding(place, f"{where.title} {text} Leave such items out of the block.")
        elif name not in trials:
            known = f"there are only: {', '.join(trials)}" if trials else "the design has none"
            yield Finding(place, f"{where.title} uses a trial “{name[:40]}”, but {known}.")
        elif text := _fault(trials[name], columns, own, protocol):
            yield Finding(("trials", name), f"The trial {name} {text}")
        elif block.order == "policy" and sides_of(trials[name], protocol) != OWN_SIDES:
            text = "has a policy, which knows only the condition's direction. Its trial must keep to that."
            yield Finding(place, f"{where.title} {text}")
        elif where.role == TEST and (text := leaks.leak(trials[name], columns, own, protocol)):
            yield Finding(place, f"{where.title} is a test, but its trial {name} {text}")


def _fault(trial: Trial, columns: Columns, items: Sequence[int], protocol: Protocol) -> str:
    for setting in fields_of(Trial):
        value = getattr(trial, setting)
        for cite in cited(value) if setting not in _OWN_WORDS or is_cite(value) else ():
            if cite not in columns:
                return f"takes “{setting}” from {{{cite}}}, which is no condition's value or item's column."
    names, alike = set(cited(trial)), dict[tuple[tuple[str, str], ...], list[int]]()
    for item in items:
        alike.setdefault(tuple(columns.values(item, names).items()), []).append(item)
    for values, own in alike.items():
        try:
            whole = filled(trial, dict(values))
        except InputError as error:
            return f"does not fit the item {_named(columns, own[0])}. {error}"
        if text := _misfit(whole, columns, own, protocol):
            return text
    return ""


def _misfit(trial: Trial, columns: Columns, items: Sequence[int], protocol: Protocol) -> str:
    deck, (shown, asked) = columns.deck, sides_of(trial, protocol)
    for name in trial.columns:
        if name not in deck.columns:
            return f"names a column {name}, but the deck has only: {', '.join(deck.columns)}."
    if trial.context and not deck.sentence_share:
        return "shows a sentence, but the deck has no high_context or low_context."
    for item in items:
        cell = deck.items[item].cell
        for name in filter(None, (shown, asked, trial.options if trial.respond == "choose" else "")):
            if not (cell(name).text or cell(name).html):
                return f"needs the column {name}, which is empty for {_named(columns, item)}."
        if trial.respond == "type" and not cell(asked).words:
            return f"asks for a typed answer, but the {asked} of {_named(columns, item)} is no text."
        own = {each.text for each in (*listed(cell(trial.options)), cell(asked))} - {""}
        if trial.respond == "choose" and trial.options and len(own) < 2:
            return f"offers no choice for {_named(columns, item)}. List its options as one|two."
    answers = {each.cell(asked).text for each in deck.items[:1000] if not each.quiz}
    if trial.respond == "choose" and not trial.options and len(answers) < trial.choices:
        return f"offers {trial.choices} options, but the deck has only {len(answers)} different answers."
    return ""


def _named(columns: Columns, item: int) -> str:
    return f"“{columns.deck.items[item].prompt[:40]}”"
