"""Finding a table's header, and what its headings mean."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from string import digits

from cards.importing import grammar
from cards.importing.languages import CODE_OF, ENGLISH, of_heading
from cards.importing.sheet import Choices, Line, Report, Sheet
from cards.tables import HEADER_WITHIN, column_key

# The likeliest come first.
PROMPTS = """
    prompt front question cue term expression word vocab vocabulary phrase infinitive infinitivo infinitif
    infinitiv verb verbo verbe base lemma headword kanji hanzi simplified character noun stimulus foreign
    source original frage vorderseite begriff wort vokabel palabra pregunta mot recto parola palavra слово
    woord vraag ord słowo słowko slovo slovicko kelime sana szo λεξη 単語 单词 單字 單詞 汉字 漢字 단어 問題
""".split()  # noqa: SIM905
ANSWERS = """
    answer back translation meaning definition gloss response target native antwort ruckseite ubersetzung
    bedeutung traduccion significado respuesta definicion traduction reponse verso traduzione traducao
    vertaling betekenis antwoord oversattning oversettelse tłumaczenie znaczenie preklad anlam ceviri kaannos
    jelentes significato signification risposta resposta μεταφραση переклад 意思 翻译 翻譯 答え 의미
    перевод значение 意味 释义 뜻 conjugation conjugated inflected form
""".split()  # noqa: SIM905
QUALIFIERS = set("mood tense aspect voice modo tiempo temps tempus person pronoun case".split())  # noqa: SIM905
READINGS = set(
    """reading kana hiragana furigana romaji pinyin jyutping zhuyin ipa pronunciation transcription
    transliteration romanization""".split()  # noqa: SIM905
)
# Columns that are neither side of a card, unless there is nothing else.
ASIDES = READINGS | set(
    """id guid uuid no nr num number index rank frequency tag tags deck lesson lektion chapter unit level
    category topic type pos speech gender article note notes comment remark extra hint example examples
    beispiel ejemplo sentence audio sound image picture url traditional quiz features date
    anmerkung bemerkung nota remarque""".split()  # noqa: SIM905
)
_CODES = {*CODE_OF.values(), "eng", "spa", "ger", "deu", "fra", "jp", "cn"}
KNOWN = {*PROMPTS, *ANSWERS, *QUALIFIERS, *ASIDES, *CODE_OF}
_FILLERS = {"in", "of", "part", "text", "side", "language", "main", "primary", "correct"}
_TERSE_HEADERS = (["q", "a"], ["side_1", "side_2"], ["side_a", "side_b"], ["l1", "l2"], ["l2", "l1"])
_PLACEHOLDER = re.compile(r"(column|col|field|spalte|colonne|columna|feld)_?\d{1,3}")
_CONCLUSIVE = {"english", "translation", "meaning", "definition", *ENGLISH}
_COMMENT = re.compile(r"#[ #]|#\s*$|// ")


def is_comment(text: str) -> bool:
    return bool(_COMMENT.match(text))


def is_deck_csv(cells: Sequence[str]) -> bool:
    return {"prompt", "answer"} <= {column_key(cell) for cell in cells}


def meaning(heading: str) -> set[str]:
    """The heading's words, singular and without padding."""
    found = {word.rstrip(digits) for word in grammar.words(heading)} - _FILLERS - {""}
    return {
        word[:-1] if word not in KNOWN and word[:-1] in KNOWN and word[-1] == "s" else word for word in found
    }


def form_columns(cells: Sequence[str]) -> list[int]:
    """Columns headed by a person, tense or case. `gerund_english` is a gloss, not a form."""
    return [
        column
        for column, cell in enumerate(cells)
        if grammar.names_a_form(cell) and not of_heading(cell) and not meaning(cell) & _CONCLUSIVE
    ]


def is_header(cells: Sequence[str]) -> bool:
    named = [meaning(cell) for cell in cells if cell.strip()]
    if len(named) < 2:
        return False
    keys = list(map(column_key, cells))
    known = sum(bool(words & KNOWN) and words <= KNOWN | _CODES for words in named)
    forms = len({grammar.tags(cells[column]) for column in form_columns(cells)})
    return (
        known >= max(2, len(named) / 4)
        or keys in _TERSE_HEADERS
        or all(map(_PLACEHOLDER.fullmatch, keys))
        or keys == ["", *map(str, range(len(keys) - 1))]  # as pandas writes a table without names
        or (len(_CODES.intersection(keys)) > 1 and "en" in keys and max(map(len, keys)) < 5 < len(keys))
        or (known + forms >= 3 and known + forms >= len(named) / 2 and forms >= 2)
        or (all(len(words) == 1 and words <= _CODES for words in named) and "en" in set().union(*named))
        or any(len(words) == 1 and words <= _CONCLUSIVE for words in named[1:])
    )


def take_header(sheet: Sheet, choices: Choices, report: Report) -> None:
    """Move the header into `sheet.headings`, and drop titles, comments and repeats of the header."""
    if sheet.declared:
        return
    top = sheet.lines[:HEADER_WITHIN]
    if _is_phrasebook(top):
        sheet.reserved |= {0, 1}
        return
    header = next((line for line in top if is_deck_csv(line.cells)), None)
    if not header:
        sheet.lines = _without_comments(sheet.lines, report)
        header = _find_header(sheet.lines[:HEADER_WITHIN], choices)
    if not header or choices.header == "no":
        report.read_as.append("No header row")
        return
    report.read_as.append(f"Header: row {header.number}")
    groups = _groups_above(header, sheet.lines[:HEADER_WITHIN])
    below = []
    for line in sheet.lines:
        if line is groups:
            continue
        if line.number < header.number:
            report.skip(line.number, "above the header")
        elif line.cells != header.cells or (line is not header and len(line.cells) == 2):
            below.append(line)
        elif line is not header:
            report.skip(line.number, "the header again")
    sheet.lines, sheet.headings = below, header.cells
    if groups:
        above = [groups.cell(column) for column in range(len(header.cells))]
        spans: Iterable[str] = accumulate(above, lambda left, cell: cell or left)
        sheet.headings = [f"{span} {cell}".strip() for span, cell in zip(spans, header.cells, strict=True)]
    # A header that names only the forms stands over the last columns.
    if len(form_columns(header.cells)) == len(header.cells):
        sheet.headings = [""] * (usual_width(below) - len(header.cells)) + header.cells


def _is_phrasebook(top: list[Line]) -> bool:
    """Google Translate's saved phrases have no header. Each row begins with its two languages."""
    return len(top) > 1 and all(
        len(line.cells) == 4 and all(" ".join(grammar.words(cell)[:1]) in CODE_OF for cell in line.cells[:2])
        for line in top
    )


def _groups_above(header: Line, top: list[Line]) -> Line | None:
    """A row of merged cells, such as tenses that each stand over six persons."""
    above = next((line for line in top if line.number == header.number - 1), None)
    if above and not above.cells[0] and form_columns(above.cells) and is_header(header.cells):
        return above if len(form_columns(header.cells)) > 1 else None
    return None


def usual_width(lines: Sequence[Line]) -> int:
    widths = Counter(len(line.cells) for line in lines if line.filled > 1)
    return max(widths, key=lambda width: (widths[width], -width), default=1)


def _without_comments(lines: list[Line], report: Report) -> list[Line]:
    """A row that fills the table is a card, however it starts."""
    kept, width = [], max(2, usual_width(lines))
    for line in lines:
        first = line.cells[0]
        if (is_comment(first) and first != "#" and len(line.cells) != width) or (
            first.startswith("#") and line.filled == 1
        ):
            report.skip(line.number, "a comment")
        elif not all(re.fullmatch(r"(:?-{3,}:?)?", cell) for cell in line.cells):  # a Markdown table's rule
            kept.append(line)
    return kept


def _find_header(top: list[Line], choices: Choices) -> Line | None:
    named = {
        column_key(choice) for choice in (choices.prompt, choices.answer) if re.search(r"[^\d\s,-]", choice)
    }
    width = usual_width(top)
    for index, line in enumerate(top):
        under = top[index + 1] if index + 1 < len(top) else line
        if _groups_above(under, [line]):
            return under
        if not (named or choices.header) and _differ_only_in_numbers(line, under):
            return None
        if named & {column_key(cell) for cell in line.cells} or is_header(line.cells):
            return line
        if line.filled > 1 and line.filled >= width - 1 - (width > 4):  # too full for a title
            below = top[index + 1 :]
            return line if choices.header == "yes" or _heads_numbers(line, below) else None
    return None


def _differ_only_in_numbers(line: Line, under: Line) -> bool:
    """As "question 1, answer 1" and "question 2, answer 2" do, which are cards."""
    first, second = ([re.sub(r"\d", "", cell) for cell in row.cells] for row in (line, under))
    return line.filled > 1 and line.cells != under.cells and first == second


def _heads_numbers(line: Line, below: list[Line]) -> bool:
    """A word above a column that counts the rows."""
    counted = len(below) > 2 and all(other.cell(0).isdigit() for other in below)
    return counted and not any(character.isdigit() for character in line.cell(0))
