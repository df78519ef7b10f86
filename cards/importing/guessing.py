"""Deciding which columns make the prompt and which the answer."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace

from cards.ids import ID_COLUMN
from cards.importing import cloze, grammar, headings, languages
from cards.importing.columns import ColumnPlan, chosen, heading_of, share, with_others
from cards.importing.markup import read_cell
from cards.importing.sheet import Choices, Report, Sheet
from cards.item import DETAILS
from cards.tables import column_key

_FEATURES = re.compile(r"(?:[A-Z0-9][\w.+/{}(),*-]*+[;|])++[A-Z0-9][\w.+/{}(),*-]*+;?")
_NOT_WORDS = re.compile(
    r"[\d.,\s]*|https?://\S+|\S+\.(?:mp3|ogg|wav|jpe?g|png|gif)"
    r"|\[[^\[\]]+\]|/[^/]+/"  # a pronunciation
    r"|(?i:\(?(?:[nvmf]|v[ti]|adj|adv|prep|conj|pron|noun|verb|adjective|adverb)\.?\)?)"
    r"|der|die|das|el|la|le|il|de|het|en|ett"
)
_SAMPLE = 300  # rows; chosen by judgement


def make_plan(sheet: Sheet, choices: Choices, report: Report) -> ColumnPlan:
    rows = sheet.lines[:: len(sheet.lines) // _SAMPLE + 1]
    width = max([len(sheet.headings), *(len(line.cells) for line in sheet.lines)])
    columns = [
        [read_cell(line.cell(column)[:2000], sheet.markup).text for line in rows] for column in range(width)
    ]
    plan = _sides(sheet, columns, choices, report)
    readings = [c for c, cells in enumerate(columns) if languages.is_reading(cells, columns[plan.prompt[0]])]
    return with_others(sheet, plan, report, readings)


def _sides(sheet: Sheet, columns: list[list[str]], choices: Choices, report: Report) -> ColumnPlan:
    prompt, answer = (
        chosen(choice, sheet.headings, len(columns)) for choice in (choices.prompt, choices.answer)
    )
    if not (prompt or answer) and (lacking := _lacking_side(sheet)):
        raise report.error(
            f"the header has no column named {lacking}. Add it, or choose the columns.", "--prompt, --answer"
        )
    known = _deck_csv(sheet) or _unimorph(sheet, columns) or _wide(sheet, columns)
    if known and not set(prompt or known.prompt) & set(answer or known.answer):
        return replace(known, prompt=prompt or known.prompt, answer=answer or known.answer)
    pair = _pair(sheet, columns, prompt, answer)
    if set(pair.prompt) & set(pair.answer):
        raise report.error(
            "the prompt and the answer are the same column. Choose two different ones.", "--prompt, --answer"
        )
    return replace(known, prompt=pair.prompt, answer=pair.answer) if known else pair


def _details(sheet: Sheet) -> dict[str, int]:
    keys = [column_key(heading) for heading in sheet.headings]
    return {key: keys.index(key) for key in (*DETAILS, ID_COLUMN) if key in keys}


def _deck_csv(sheet: Sheet) -> ColumnPlan | None:
    if not headings.is_deck_csv(sheet.headings):
        return None
    keys = [column_key(heading) for heading in sheet.headings]
    return ColumnPlan([keys.index("prompt")], [keys.index("answer")], _details(sheet), is_deck_csv=True)


def _lacking_side(sheet: Sheet) -> str:
    """In Melil's own format, a lemma or tags must not stand in for a missing prompt or answer."""
    keys = set(map(column_key, sheet.headings)) - {ID_COLUMN}
    lacking = {"prompt", "answer"} - keys
    return (
        lacking.pop() if len(lacking) == 1 and keys <= {"prompt", "answer", "lemma", "tags", "quiz"} else ""
    )


def _unimorph(sheet: Sheet, columns: list[list[str]]) -> ColumnPlan | None:
    """Lemma, form and features. Some releases put the features second."""
    if len(columns) not in (3, 4) or (sheet.headings and headings.meaning(sheet.headings[0]) != {"lemma"}):
        return None
    for features, form in ((2, 1), (1, 2)):
        if share(_FEATURES.fullmatch(cell) for cell in columns[features] if cell) > 0.7:
            return ColumnPlan([0, features], [form], {"lemma": 0, "tags": features})
    return None


def _wide(sheet: Sheet, columns: list[list[str]]) -> ColumnPlan | None:
    forms = [column for column in headings.form_columns(sheet.headings) if column]
    others = [column for column in range(len(sheet.headings)) if column not in forms]
    meanings = [headings.meaning(sheet.headings[column]) for column in others]
    is_verb_table = any(words & {"infinitive", "infinitiv", "verb", "base"} for words in meanings)
    if len(forms) < (2 if is_verb_table else 3):
        return None
    qualifiers = _qualifiers(sheet, others)
    if qualifiers:  # a participle beside them would only repeat on each of the verb's rows
        forms = [column for column in forms if grammar.names_a_person(sheet.headings[column])] or forms
    usable = [c for c in others if c not in qualifiers and not _is_aside(sheet, c) and _has_words(columns[c])]
    lemma = _best_named(sheet, usable, headings.PROMPTS)
    return ColumnPlan([lemma if lemma is not None else next(iter(usable), 0), *qualifiers], forms)


def _qualifiers(sheet: Sheet, among: Iterable[int]) -> list[int]:
    """Columns such as mood and tense. Of `mood` and `mood_english`, the English one."""
    found: dict[str, int] = {}
    for column in among:
        words = headings.meaning(heading_of(sheet, column))
        for kind in words & headings.QUALIFIERS:
            if kind not in found or "english" in words:
                found[kind] = column
    return sorted(set(found.values()))


def _pair(sheet: Sheet, columns: list[list[str]], prompt: list[int], answer: list[int]) -> ColumnPlan:
    """Prefer telling headings, then the first columns with words."""
    free = [c for c in range(len(columns)) if c not in sheet.reserved and c not in prompt + answer]
    # Ids, lesson names and pictures come last. A deck of numbers still has its two columns, in order.
    good = [c for c in free if not _is_aside(sheet, c) and _has_words(columns[c]) and _varies(columns[c])]
    for wider in ([c for c in free if _has_words(columns[c])], [c for c in free if any(columns[c])], free):
        if len(good) < (not prompt) + (not answer):
            good = wider
    if not prompt:
        deletions = [c for c in free if share(map(cloze.OPENING.search, columns[c])) > 0.5]
        named = _best_named(sheet, good, headings.PROMPTS)
        if named is not None and languages.of_heading(heading_of(sheet, good[0])) and len(good) == 2:
            named = good[0]
        prompt = (deletions or ([] if named is None else [named]) or good or [0])[:1]
        top = [line.cell(prompt[0]) for line in sheet.lines[:_SAMPLE]]
        if len(set(top)) <= len(top) / 2:  # one row for each form of a verb
            prompt += _qualifiers(sheet, (c for c in free if c != prompt[0]))
    if not answer:
        rest = [c for c in good if c not in prompt]
        named = _best_named(sheet, rest, [*headings.ANSWERS, "english"])
        telling = [c for c in rest if not _restates(columns[c], columns[prompt[0]])]
        answer = (([] if named is None else [named]) or telling or rest or [len(columns)])[:1]
    details = _details(sheet)
    # Without a lemma, a `tags` column holds topics rather than morphemes.
    wanted = ["quiz", ID_COLUMN, *(("lemma", "tags") if "lemma" in details else ())]
    if details.keys() & {"high_context", "low_context"}:
        wanted += ["definition", "high_context", "low_context"]
    return ColumnPlan(prompt, answer, {key: column for key, column in details.items() if key in wanted})


def _best_named(sheet: Sheet, among: list[int], names: Sequence[str]) -> int | None:
    """`meaning` beats `word meaning`, which is no prompt however it starts."""
    meanings = {column: headings.meaning(heading_of(sheet, column)) for column in among}
    rivals = set() if "answer" in names else set(headings.ANSWERS) - {"form", "target"}
    ranked = [
        (len(words) > 1, names.index(word), column)
        for column, words in meanings.items()
        for word in words
        if word in names and not words & rivals
    ]
    return min(ranked)[2] if ranked else None


def _restates(cells: list[str], prompts: list[str]) -> bool:
    """Whether these are the prompts again: simplified, without their marks, or spelled out."""
    same = (bool(cell) and _bare(cell) == _bare(prompt) for cell, prompt in zip(cells, prompts, strict=False))
    return share(same) > 0.25 or languages.is_reading(cells, prompts)


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text))).casefold()


def _is_aside(sheet: Sheet, column: int) -> bool:
    return bool(headings.meaning(heading_of(sheet, column)) & headings.ASIDES)


def _has_words(cells: list[str]) -> bool:
    return share(not _NOT_WORDS.fullmatch(cell) for cell in cells) >= 0.5


def _varies(cells: list[str]) -> bool:
    return len(set(cells)) >= min(len(cells) / 8, 12) and (len(cells) < 4 or len(set(cells)) > 1)
