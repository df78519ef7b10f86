"""A spreadsheet's value as its number format shows it: 50%, 1/3, 007, 2 Jan."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].')
_NUMBER = re.compile(
    r"[#0?]* ?[#0?]+/[#0?\d]+|[#0?,]*[#0?](?:\.[#0?]*)?(?:[Ee][+-]0+)?|General", re.IGNORECASE
)
_DATE_PART = re.compile(r"am/pm|y+|m+|d+|h+|s+", re.IGNORECASE)
_BY_LOCALE = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}
_LONGEST_FORMAT = 255  # Excel's own limit


def shown(value: object, number_format: str) -> str:
    sections = _BY_LOCALE.get(number_format, number_format[:_LONGEST_FORMAT]).replace("\\ ", " ").split(";")
    match value:
        case bool():
            return str(value).lower()
        case int() | float() if abs(value) < 1e300:
            is_signed = value < 0 and len(sections) > 1
            return _formatted(abs(value), sections[1]) if is_signed else _formatted(value, sections[0])
        case datetime():
            return _moment(value, sections[0])
        case date():
            return value.isoformat()
        case time():
            return _moment(datetime.combine(date.min, value), sections[0])
        case timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}" + f":{seconds:02}" * ("s" in sections[0])
    return "" if value is None else str(value)


def _pieces(section: str) -> list[tuple[str, str]]:
    """Each stretch of codes, with the literal text that follows it."""
    split = [*_LITERAL.split(section), "", "", ""]
    return [(split[at], "".join(filter(None, split[at + 1 : at + 4]))) for at in range(0, len(split), 4)]


def _formatted(value: float, section: str) -> str:
    pieces = _pieces(section)
    codes = "".join(code for code, _ in pieces)
    number = Decimal(f"{value:.15g}") * 100 ** codes.count("%")
    patterns = _NUMBER.findall(codes)
    if len(patterns) != 1 or not any(patterns[0] in code for code, _ in pieces):
        return _number(Decimal(f"{value:.15g}"), patterns[0] if "/" in "".join(patterns[:1]) else "General")
    return "".join(code.replace(patterns[0], _number(number, patterns[0])) + text for code, text in pieces)


def _number(number: Decimal, pattern: str) -> str:
    if pattern.lower() == "general":
        return f"{float(number):.15g}"
    if "/" in pattern:
        return "-" * (number < 0) + _fraction(abs(Fraction(number)), pattern)
    digits, _, exponent = pattern.upper().partition("E")
    whole, _, decimals = digits.partition(".")
    if exponent:
        return f"{float(number):.{len(decimals)}E}"
    rounded = number.quantize(Decimal(10) ** -len(decimals), ROUND_HALF_UP, Context(prec=2000))
    left, _, right = f"{abs(rounded):{',' * (',' in whole)}f}".partition(".")
    right = right.rstrip("0").ljust(decimals.count("0"), "0")
    return "-" * (rounded < 0) + left.zfill(whole.count("0")) + f".{right}" * bool(right)


def _fraction(number: Fraction, pattern: str) -> str:
    above, _, below = pattern.partition("/")
    whole = int(number) if " " in above else 0
    if below.isdecimal() and int(below):
        top, bottom = round((number - whole) * int(below)), int(below)
    else:
        top, bottom = (number - whole).limit_denominator(10 ** len(below) - 1).as_integer_ratio()
    if top % bottom == 0:
        return str(whole + top // bottom)
    return f"{whole or ''} {top}/{bottom}".strip()


def _moment(value: datetime, section: str) -> str:
    def part(found: re.Match[str]) -> str:
        code = found[0].lower()
        is_minute = code[0] == "m" and re.search(
            r"h\W*m|m\W*s", found.string[max(found.start() - 2, 0) : found.end() + 2].lower()
        )
        hour = (value.hour - 1) % 12 + 1 if "am/pm" in section.lower() else value.hour
        numbers = {
            "m": value.minute if is_minute else value.month,
            "d": value.day,
            "h": hour,
            "s": value.second,
        }
        names = {"am/pm": "%p", "yy": "%y", "mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A"}
        return (
            value.strftime(names[code])
            if code in names
            else f"{numbers.get(code[0], value.year):0{len(code)}}"
        )

    # Literal text is set aside, so that its letters are not read as codes.
    pieces = _pieces(section)
    codes = _DATE_PART.sub(part, "\1".join(code for code, _ in pieces)).split("\1")
    return "".join(code + text for code, (_, text) in zip(codes, pieces, strict=False))
