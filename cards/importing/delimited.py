"""Text files: CSV, TSV, and the exports of Anki and Quizlet."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import IO

from cards.importing import cloze, headings
from cards.importing.limits import MAX_ROWS, MAX_TEXT
from cards.importing.markup import Markup
from cards.importing.sheet import Choices, Line, Report, Rows, Sheet, gather
from cards.tables import SEPARATORS, csv_cause, read_lines, row_error

SEPARATOR_NAMES = {"tab": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "colon": ":", "space": " "}
# How much likelier each is to be the separator than to be punctuation. Chosen by judgement.
_PRIORS = {"\t": 0.7, ";": 0.1, ",": 0.05, "|": -0.15} | dict.fromkeys(
    (" - ", " – ", " — ", " -> ", " => ", " → ", "=", ":", "：", "，", "；"), -0.1
)
_RUN = re.compile(r"([/|:#*=~@$%^+>_-])\1+")
_NOT_SEPARATORS = re.compile(r"&#?\w+;|</?[a-z][^<>]*>|\{\{c\d+::[^{}]*\}\}")
_DIRECTIVE = re.compile(
    r'"?#(separator|html|columns|tags|deck|notetype|if matches|match scope'
    r"|(?:guid|notetype|deck|tags) column)\s*:(.*)",
    re.IGNORECASE,
)
_EXCEL_DIRECTIVE = re.compile(r'"?sep=(.)[\s",;]*', re.IGNORECASE)
_STRUCTURED = re.compile(
    r'\s*(\[\s*[\[{]\s*"|\{\s*"|<\?xml|<!doctype html[^>]*>\s*<|<html[^>]*>\s*<|\{\\rtf)', re.IGNORECASE
)
_LIST_MARK = re.compile(r"(?:[-*•–]|\d{1,5}[.)])\s+")
_BOLD = re.compile(r"\*\*([^*]+)\*\*")
_OPENS_IN_BOLD = re.compile(rf"[|\s]*+(?:{_LIST_MARK.pattern})?{_BOLD.pattern}")
_ONE_CELL = re.compile(r'"((?:[^"]|"")*+)"[,;\s]*')
_MOST_NOTE_TYPES = 100  # chosen by judgement
_SAMPLE = 200  # lines; chosen by judgement


def read_text(stream: IO[bytes], choices: Choices, report: Report) -> list[Sheet]:
    """One sheet, or one for each note type of an Anki export."""
    lines = _lines(stream, choices, report)
    directives = _take_directives(lines)
    if not directives:
        lines = _undressed(lines, choices, report)
    separator = (
        _spelled(choices.separator)
        or _declared_separator(directives.get("separator", ""))
        or _guess_separator(lines, report)
    )
    names = {symbol: name for name, symbol in SEPARATOR_NAMES.items()}
    report.read_as.append(f"Separator: {names.get(separator) or repr(separator)}")
    sheet = Sheet([], separator=separator)
    records = _joined(_records(lines, separator, report), sheet.undivided, choices, report)
    sheet.lines = gather(records, report)
    if separator not in SEPARATORS:
        _tidy_written_list(sheet, report)
    if html := directives.get("html"):
        sheet.markup = Markup.HTML if "true" in html.lower() else Markup.NONE
    reserved = {
        key: int(number[1]) - 1
        for key, value in directives.items()
        if key.endswith(" column") and (number := re.match(r"\s*([1-9]\d{0,3})", value))
    }
    sheet.reserved = set(reserved.values())
    sheet.labels = {reserved[key]: key[:4] for key in ("deck column", "tags column") if key in reserved}
    if "guid column" in reserved:
        sheet.guids = {line.number: line.cell(reserved["guid column"]) for line in sheet.lines}
    if "columns" in directives:
        sheet.headings = [name.strip(' "') for name in directives["columns"].split(separator)]
    sheet.declared = bool(sheet.headings or "guid column" in directives)
    if "notetype column" in reserved and sheet.declared and not sheet.headings:
        return _by_note_type(sheet, reserved["notetype column"])
    return [sheet]


def _joined(records: Rows, undivided: set[int], choices: Choices, report: Report) -> Rows:
    """Quizlet writes a definition of several lines with no quotation marks around it."""
    above: tuple[int, list[str]] = (0, [])
    for number, cells in records:
        if len(cells) == 1 and cells[0].strip():
            undivided.add(number)
            has_room = len(above[1]) > 1 and len(above[1][-1]) <= MAX_TEXT
            if choices.join_lines == "yes" and has_room and _may_be_card(cells[0]):
                above[1][-1] += cells[0] if above[1][-1].endswith("\n") else f"\n{cells[0]}"
                report.note(number, "the line has no separator, and was joined to the row above")
                continue
        yield above
        above = number, cells
    yield above


def _by_note_type(sheet: Sheet, column: int) -> list[Sheet]:
    """Each type has its own fields, so its columns are chosen apart. The commonest comes first."""
    groups: dict[str, list[Line]] = {}
    for line in sheet.lines:
        groups.setdefault(line.cell(column), []).append(line)
    if len(groups) > _MOST_NOTE_TYPES:
        return [sheet]
    return [replace(sheet, lines=lines) for lines in sorted(groups.values(), key=len, reverse=True)]


def _undressed(lines: list[str], choices: Choices, report: Report) -> list[str]:
    """Take off what a spreadsheet or an editor put on nearly every row."""

    def on_most(test: Callable[[str], object]) -> bool:
        sample = list(islice(filter(str.strip, lines), _SAMPLE))
        return sum(bool(test(line)) and not cloze.OPENING.search(line) for line in sample) > 0.8 * len(sample)

    # A spreadsheet that expected another separator keeps each row in its first cell.
    if choices.separator != r"\n" and on_most(_ONE_CELL.fullmatch):
        report.read_as.append("Quotation marks around whole rows removed")
        cells = ((_ONE_CELL.fullmatch(line), line) for line in lines)
        lines = [cell[1].replace('""', '"') + "\n" if cell else line for cell, line in cells]
    if not choices.separator and on_most(_OPENS_IN_BOLD.match):
        lines = [_BOLD.sub(r"\1", line) for line in lines]
    return lines


def _tidy_written_list(sheet: Sheet, report: Report) -> None:
    """A person's list may have bullets or numbers, or labels such as "Q:" and "A:" on lines of their own."""
    cards = [line for line in sheet.lines if line.filled > 1]
    labels = {line.cells[0] for line in cards}
    if sheet.separator == ":" and 2 <= len(labels) <= min(4, len(cards) / 2):
        raise report.error(
            "each card takes several labelled lines. Put a card on one line, with a tab after its prompt."
        )
    marked = [(line, mark) for line in cards if (mark := _LIST_MARK.match(line.cells[0]))]
    if len(marked) > 0.8 * len(cards):
        report.read_as.append("Bullets and numbers removed")
        for line, mark in marked:
            line.cells[0] = line.cells[0][mark.end() :]


def _lines(stream: IO[bytes], choices: Choices, report: Report) -> list[str]:
    lines = list(islice(read_lines(stream, report.name, choices.encoding), 10 * MAX_ROWS + 1))
    if len(lines) > 10 * MAX_ROWS:  # a row may take several lines
        raise report.too_large(f"{MAX_ROWS:,} rows")
    text = "".join(lines).lstrip("\ufeff")
    if not text.strip():
        raise report.error("it is empty.")
    if _STRUCTURED.match(text):
        raise report.error("this is JSON, XML or a formatted document. Save the cards as CSV or xlsx.")
    lines[0] = lines[0].lstrip("\ufeff")
    ending = _spelled(choices.row_separator) or _guess_row_separator(text.strip(), choices)
    if not ending:
        return lines
    report.read_as.append(f"Rows end with: {ending!r}")
    rows = text.replace("\r\n", "\n").split(ending, MAX_ROWS + 1)
    if len(rows) > MAX_ROWS + 1:
        raise report.too_large(f"{MAX_ROWS:,} rows")
    return [row.strip("\r\n") for row in rows]


def _guess_row_separator(text: str, choices: Choices) -> str:
    """Quizlet can put a whole set on one line, with semicolons between the cards."""
    cards = text.rstrip(";").split(";", _SAMPLE)
    if "\n" in text or "\r" in text or len(cards) < 3:
        return ""
    inner = [_spelled(choices.separator)] if choices.separator else ["\t", ",", " - "]
    return ";" if any(sum(mark in card for card in cards) > 0.8 * len(cards) for mark in inner) else ""


def _spelled(separator: str) -> str:
    return SEPARATOR_NAMES.get(separator.lower(), separator.replace("\\t", "\t").replace("\\n", "\n"))


def _take_directives(lines: list[str]) -> dict[str, str]:
    """Read Anki's and Excel's opening lines, and blank them so that row numbers stay true."""
    directives = {}
    for index, line in enumerate(lines[:_SAMPLE]):
        if anki := _DIRECTIVE.match(line.rstrip("\r\n")):
            directives[anki[1].lower()], lines[index] = anki[2], ""
        elif excel := _EXCEL_DIRECTIVE.fullmatch(line):
            directives["separator"], lines[index] = excel[1], ""
        elif line.strip(" \t\r\n,;") and not line.startswith("#"):
            break
    return directives


def _declared_separator(value: str) -> str:
    """A name or a character. A spreadsheet may have padded the line with more separators."""
    name = value.strip(' \t,;|"').lower()
    return SEPARATOR_NAMES.get(name) or (value.strip(" ") or value)[:1]


def _guess_separator(lines: list[str], report: Report) -> str:
    wanted = filter(_may_be_card, lines)
    sample = [" ".join(line[:2000].splitlines()) + "\n" for line in islice(wanted, _SAMPLE)] or lines[:1]
    only_cloze = sum(bool(cloze.OPENING.search(line)) for line in sample) > 0.8 * len(sample)
    priors = dict(_PRIORS)
    if only_cloze:
        priors = {mark: prior for mark, prior in priors.items() if mark in "\t;,|"}
    elif runs := Counter(run[0] for line in sample for run in _RUN.finditer(_NOT_SEPARATORS.sub("x", line))):
        priors[runs.most_common(1)[0][0]] = 0.15
    scores = {
        mark: fit + prior
        for mark, prior in priors.items()
        if (fit := _fit(sample, mark, only_cloze, report.name))
    }
    if scores:
        return max(scores, key=scores.__getitem__)
    if only_cloze:
        return "\t"
    first = next((number for number, line in enumerate(lines, 1) if _may_be_card(line)), 1)
    cause = "no separator divides most rows into a prompt and an answer. Name the separator."
    if len(lines) > 4 and not lines[2].strip() and all(lines[n].strip() for n in (0, 1, 3, 4)):
        cause += r" For cards of two lines it is \n, with \n\n between cards."
    raise row_error(report.name, first, cause, "--separator")


def _may_be_card(line: str) -> bool:
    return bool(line.strip(" \t\r\n,;")) and not headings.is_comment(line)


def _fit(sample: list[str], separator: str, only_cloze: bool, name: str) -> float:
    """A separator is in nearly every row, as often in each, and unlike punctuation has no space after it."""
    text = _NOT_SEPARATORS.sub("x", "".join(sample))
    if separator not in text:
        return 0
    rows = [cells for _, cells in _records(text.splitlines(keepends=True), separator, Report(name))]
    if any(headings.is_deck_csv(cells) for cells in rows[: headings.HEADER_WITHIN]):
        return 10
    divided = [cells for cells in rows if len(cells) > 1 and (only_cloze or "".join(cells[1:]).strip())]
    unspaced = 1 - text.count(separator + " ") / text.count(separator)
    # The header of a small table may have a title above it.
    is_titled = any(headings.is_header(cells) for cells in divided[:1])
    if (len(divided) < len(rows) / 2 and not is_titled) or (
        only_cloze and unspaced < 0.2 and separator != "\t"
    ):
        return 0
    regular = Counter(map(len, divided)).most_common(1)[0][1] / len(divided)
    return 2 * len(divided) / len(rows) + 0.4 * regular + 0.4 * unspaced + 0.3 * is_titled


def _records(lines: list[str], separator: str, report: Report) -> Iterator[tuple[int, list[str]]]:
    """Follow CSV's quoting where a row obeys it. Quizlet and people leave quotation marks as they are."""
    can_quote = len(separator) == 1 and separator not in '"\r\n'
    patience = 2 * len(lines) + 1000  # lines that may be read twice, which keeps the time linear
    index = 0
    while index < len(lines):
        cells, taken = lines[index].split(separator), 1
        # What looks like a comment may be a card, but it never swallows the lines below.
        is_comment = headings.is_comment(lines[index])
        is_prose = separator not in SEPARATORS or all(cell.startswith(" ") for cell in cells[1:])
        if is_comment and is_prose and cells[0].strip() != "#":
            cells = [lines[index]]
        elif can_quote and '"' in lines[index]:
            rest = (lines[later] for later in range(index, index + 1 if is_comment else len(lines)))
            reader = csv.reader(rest, delimiter=separator, skipinitialspace=separator != " ", strict=True)
            try:
                cells, taken = next(reader), reader.line_num
            except csv.Error as error:
                patience -= reader.line_num
                if patience < 0:
                    raise row_error(report.name, index + 1, csv_cause(error)) from error
                if not is_comment:
                    report.note(index + 1, "quotation marks enclose no whole cell, and were kept as text")
        yield index + 1, cells
        index += taken
