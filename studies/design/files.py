"""Designs as TOML files, to be kept in git."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from importlib.resources import files
from typing import IO, Any

from cards.errors import InputError
from cards.settings import LONGEST_LINE, within
from studies.design.writing import as_toml
from studies.schema import Bonus, Design, Endings
from studies.upgrading import refuse_idle_bonus

LARGEST_FILE = 1_000_000
# A design needs 4 levels, and about 3,000 tables and dots at its largest.
DEEPEST, MOST_TABLES = 32, 50_000
# Strings and comments, whose insides don't count; bare words; and marks. An unclosed string still matches.
_PIECE = re.compile(
    r'"""(?:[^"\\]++|\\.|"(?!""))*+"{0,5}'
    r"|'''(?:[^']++|'(?!''))*+'{0,5}"
    r'|"(?:[^"\\\n]++|\\.)*+"?'
    r"|'[^'\n]*+'?|#[^\n]*+|(?P<bare>[\w-]++)|[][{}.=,\n]",
    re.DOTALL,
)
_LOOK_ALIKE = re.compile("=[ \\[]{0,4}[“„‘\xa0]|\xa0=")
TEMPLATES = {
    "paper": "The knowledge-tracing paper's study: 35 cards of an invented language, then a quiz",
    "synonyms": "Rare words in high-constraint against low-constraint sentences",
    "planner": "The planner's choice of cards against the paper's policy",
    "testing-effect": "Cycles of study and test, from which recalled words drop out; a test in a week",
    "spacing-gap": "Facts learned, reviewed after a gap and tested after a delay",
    "stack-size": "One large stack of flash cards against four small ones, within a person",
    "feedback": "No feedback, a verdict or the answer, with confidence; a test in a week",
    "interleaving": "Two Spanish tenses, blocked or interleaved, in one visit or two",
    "pictures": "Pictures with spoken names: hear first, or try first",
    "regularisation": "Two labels compete for each object, and no answer is right",
    "contexts": "Rare words in six sentences each, with constraint and spacing within a person",
    "semester": "Ten weekly chapters, with massed, spaced and personalised review",
}
_RECALLED = (
    "Counts and times were recalled, not checked against the paper. Compare them before you replicate."
)


def template(name: str, platform: str = "link") -> Design:
    """The study's own texts, over those that all templates share."""
    folder = files("studies.design") / "templates"
    common, own = (tomllib.loads((folder / f"{each}.toml").read_text("utf-8")) for each in ("common", name))
    document = common | own | {"recruiter": {"platform": platform}}
    document["consent"] += document.pop("terms")
    if "departures" in own:
        document["departures"] = [*own["departures"], _RECALLED]
    design = Design.parse(document)
    if design.recruiter.knows_everyone:
        return design
    # A bonus could not reach those who bring no id.
    return replace(design, bonus=Bonus(), visits=tuple(replace(each, bonus=0.0) for each in design.visits))


def from_toml(stream: IO[bytes], name: str) -> Design:
    content = stream.read(LARGEST_FILE + 1)
    with within(name):
        if len(content) > LARGEST_FILE:
            raise InputError(f"A design file has at most {LARGEST_FILE:,} bytes.")
        try:
            text = content.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise InputError("This is not UTF-8 text. Save it again with that encoding.") from None
        _check_shape(text)
        try:
            document = tomllib.loads(text)
        except ValueError as error:
            raise InputError(f"This is not valid TOML: {error}.{_advice(text)}") from None
        return from_document(document)


def from_document(document: Mapping[str, Any]) -> Design:
    """Of a design that somebody hands in."""
    design = Design.parse(document)
    refuse_idle_bonus(document, design.visits)
    return design


def _check_shape(text: str) -> None:
    """Reading TOML takes a kilobyte for each table, and memory that grows with the square of a key's dots."""
    depth = dots = tables = 0
    for found in _PIECE.finditer(text):
        piece, problem = found[0], ""
        if piece in "[{":
            depth, tables = depth + 1, tables + 1
        elif piece in "]}":
            depth = max(depth - 1, 0)
        elif piece == ".":
            dots, tables = dots + 1, tables + 1
        elif piece in "=,\n":
            dots = 0
        elif found["bare"] and len(piece) > LONGEST_LINE:
            problem = f"an unquoted name or number of over {LONGEST_LINE} characters"
        if max(depth, dots) > DEEPEST:
            problem = "lists or tables that are nested too deeply"
        if tables > MOST_TABLES:
            problem = f"more lists and tables than the {MOST_TABLES:,} that a design may have"
        if problem:
            line = text.count("\n", 0, found.start()) + 1
            raise InputError(f"Line {line} has {problem}.")


def _advice(text: str) -> str:
    """Word processors and web pages put in characters that look right, and that TOML does not take."""
    found = _LOOK_ALIKE.search(text)
    if not found:
        return ""
    line = text.count("\n", 0, found.end()) + 1
    return f" Line {line} has a curly quotation mark or a no-break space. Type a plain one."


def to_toml(design: Design, shareable: bool = False) -> str:
    return as_toml(without_secrets(design) if shareable else design)


def without_secrets(design: Design) -> Design:
    """Whoever knows a completion code or a credit address can claim payment with it."""
    recruiter = replace(design.recruiter, codes=Endings(), redirects=Endings())
    visits = tuple(replace(each, code="", redirect="") for each in design.visits)
    return replace(design, recruiter=recruiter, visits=visits)
