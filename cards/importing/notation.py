"""What authors write beside HTML: furigana in brackets, and formulas in TeX."""

import html
import re
import unicodedata
from functools import cache
from itertools import chain

from selectolax.lexbor import LexborNode

from cards.importing.limits import MAX_FIELD_DEPTH

MATHML = set(
    """math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow ms mspace
    msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover""".split()  # noqa: SIM905
)
MATHML_ATTRIBUTES = set(
    """accent alttext columnalign display displaystyle fence form linethickness lspace mathvariant
    movablelimits rspace stretchy width""".split()  # noqa: SIM905
)
_HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff々〆ヶ"
_KANA = "\u3041-\u30f5\u30fc"
# As in Anki, a space before the base only marks where it starts.
_FURIGANA = re.compile(rf"( ?)([{_HAN}{_KANA}\d]++)(?:\[([^\[\]<>\d]{{1,40}}+)\])?")
_PHONETIC = re.compile(rf"[{_KANA}\u3105-\u312fˊˇˋ˙・.\s]+")
_FORMULA = re.compile(
    r"\\\((?P<inline>(?:(?!\\\().){1,1000}?)\\\)"
    r"|\\\[(?P<block>(?:(?!\\\[).){1,1000}?)\\\]"
    r"|\[\$\$?\]((?:(?!\[\$).){1,1000}?)\[/\$\$?\]"
    r"|<anki-mathjax[^<>]*+>([^<]{1,1000}+)</anki-mathjax>"
    r"|\$\$([^$]{1,1000}+)\$\$"
    # Pandoc's rule, which tells a formula from two prices. Here it must also hold some TeX.
    r"|\$(?=[^$]{0,1000}?(?:\\[a-z]{2}|\^|_\{))(?!\s)([^$]{1,1000}+)(?<!\s)\$(?!\d)",
    re.DOTALL,
)
_MATH_ELEMENT = re.compile(r'<math alttext="([^"]*)"( display="block")?>.*?</math>')


def with_ruby(source: str, *, any_reading: bool) -> str:
    """飲[の]む. Without `any_reading` only a phonetic script is one. 册[ce4] is always text."""

    def ruby(found: re.Match[str]) -> str:
        space, run, reading = found.groups()
        if not (reading and re.search(f"[{_HAN}]", run) and (any_reading or _PHONETIC.fullmatch(reading))):
            return found[0]
        # Where the space was forgotten, as in 買[か]い物[もの], the base starts after kana that are not read.
        unread = [
            kana.end() for kana in re.finditer(f"[{_KANA}]+(?=[{_HAN}])", run) if kana[0] not in reading
        ]
        start = max(unread, default=0)
        is_between_words = source[found.start() - 1 : found.start()].isascii() and found.start()
        space = space if is_between_words and source[found.start() - 1] not in "]>" else ""
        return f"{space}{run[:start]}<ruby>{run[start:]}<rt>{reading}</rt></ruby>"

    return _FURIGANA.sub(ruby, source) if "[" in source and not source.isascii() else source


def with_formulas(source: str) -> str:
    return _FORMULA.sub(_mathml, source)


def is_in_formula(before: str) -> bool:
    """Whether this text leaves a formula open."""
    return max(map(before.rfind, (r"\(", r"\["))) > max(map(before.rfind, (r"\)", r"\]")))


def _mathml(found: re.Match[str]) -> str:
    from latex2mathml.converter import convert  # slow to load

    tex = " ".join(html.unescape(re.sub(r"</?(?:br|div) ?/?>", " ", found[found.lastindex or 0])).split())
    try:
        inside = convert(tex).partition(">")[2]
    except Exception:  # the library's errors have no common base; TeX that it cannot read stays as written
        return found[0]
    # References keep the later search for furigana out of the attribute.
    written = html.escape(tex).replace("[", "&#91;")
    return f'<math alttext="{written}"{" display=block" * bool(found["block"])}>{inside}'


def as_written(markup: str) -> str:
    """Formulas return to TeX, and text that would be taken for a formula, furigana or a sound is escaped."""
    pieces = _MATH_ELEMENT.split(markup)
    written = []
    for text, tex, block in zip(pieces[::3], [*pieces[1::3], ""], [*pieces[2::3], ""], strict=True):
        if with_formulas(with_ruby(text, any_reading=True)) != text or re.search(
            r"\[(sound|anki|\[type):|latex\]", text
        ):
            text = re.sub(r"[\[\\$]", lambda mark: f"&#{ord(mark[0])};", text)
        escaped = html.escape(html.unescape(tex), quote=False)
        written += [text, tex and (rf"\[{escaped}\]" if block else rf"\({escaped}\)")]
    return "".join(written)


def linear(node: LexborNode, depth: int = 0) -> str:
    """A formula on one line, as πr² and 1/2, for logs and lists."""
    if depth > MAX_FIELD_DEPTH or not (parts := [linear(child, depth + 1) for child in node.iter()]):
        return node.text()
    match node.tag, parts:
        case "mfrac", [above, below]:
            return f"{_grouped(above)}/{_grouped(below)}"
        case "msup", [base, script]:
            return base + shifted(script, "sup")
        case "msub" | "munder", [base, script]:
            return base + shifted(script, "sub")
        case "msubsup" | "munderover", [base, low, high]:
            return base + shifted(low, "sub") + shifted(high, "sup")
        case "mroot", [base, degree]:
            return f"{shifted(degree, 'sup')}√{_grouped(base)}"
        case "msqrt", _:
            return "√" + _grouped("".join(parts))
    return {"mtable": "; ", "mtr": ", "}.get(node.tag or "", "").join(parts)


def shifted(text: str, tag: str) -> str:
    """Raised ("sup") or lowered ("sub"): in Unicode where it has the characters, else after ^ or _."""
    forms = _shifted_forms(tag)
    if all(character in forms or character.isspace() for character in text):
        return "".join(forms.get(character, character) for character in text)
    if text.strip() in ("®", "™", "°", "′", "*", "†"):  # raised already
        return text
    return ("^" if tag == "sup" else "_") + _grouped(text.strip())


def _grouped(text: str) -> str:
    return text if len(text) == 1 or text.isdecimal() else f"({text})"


@cache
def _shifted_forms(tag: str) -> dict[str, str]:
    blocks = chain(range(0x1D2C, 0x1DC0), range(0x2B0, 0x2E5), range(0x2070, 0x209D), map(ord, "¹²³"))
    forms = {
        unicodedata.normalize("NFKC", form): form
        for form in map(chr, blocks)
        if unicodedata.decomposition(form).startswith(f"<{tag}")
    }
    return forms | {"-": forms["−"]}
