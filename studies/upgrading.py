"""Designs of format 1, and those that list no visits, spelled out in today's format."""

from collections.abc import Mapping, Sequence
from typing import Any

from cards.blocks.script import PAPER_BLOCKS, PAPER_QUIZ, PAPER_TRIALS
from cards.protocol import STRICT
from cards.settings import MARKDOWN, Number, SettingError, Text, passage, read, setting, settings, under
from studies.visit_schema import LONGEST_DAYS, Visit

FIRST_VISIT, DELAYED = "main", "delayed"
_INSTRUCTIONS = (
    "This is a short test of what you remember. Please don’t use notes, and guess if you are not sure."
)


@settings
class DelayedTest:
    """Format 1's second visit: the quiz again, days later."""

    after_days: Number = setting(0.0, "Days after completion", "0: no delayed test.", ge=0, le=LONGEST_DAYS)
    window_days: Number = setting(7.0, "Days for which it stays open", "0: no end.", ge=0, le=LONGEST_DAYS)
    instructions: Text = passage("Instructions", MARKDOWN, 4)


def from_format_1(document: Mapping[str, Any]) -> dict[str, Any]:
    """Whatever is malformed is passed on, to be refused with its place."""
    conditions = document.get("conditions")
    if not isinstance(conditions, list):
        return dict(document)
    return {**document, "conditions": list(map(_as_it_was, conditions))}


def with_visits(document: Mapping[str, Any]) -> dict[str, Any]:
    """A design with none has the paper's: training by each condition's protocol, and then its quiz."""
    if "visits" in document or not isinstance(trials := document.get("trials", {}), dict):
        return dict(document)
    return {
        **document,
        "trials": PAPER_TRIALS | trials,
        "visits": [{"name": FIRST_VISIT, "blocks": PAPER_BLOCKS}],
    }


def with_delayed_test(document: Mapping[str, Any]) -> dict[str, Any]:
    """`[delayed_test]` becomes a last visit, and takes its code, its address and its bonus along."""
    given = dict(document)
    with under("delayed_test"):
        test = read(DelayedTest, given.pop("delayed_test", {}))
    paid = {
        "code": _take(given, "recruiter", "codes", DELAYED),
        "redirect": _take(given, "recruiter", "redirects", DELAYED),
        "bonus": _take(given, "bonus", "delayed_test"),
    }
    visits, trials = given.get("visits"), given.get("trials", {})
    if not (visits and isinstance(visits, list) and isinstance(trials, dict)):
        return given
    if not all(isinstance(each, dict) for each in visits):
        return given
    if test.after_days:
        visit = vars(test) | {
            "name": DELAYED,
            "instructions": test.instructions or _INSTRUCTIONS,
            "required": False,
            "pays_answers": False,
            "blocks": [PAPER_QUIZ | {"past": "met", "past_in": "last_block"}],
        }
        given["trials"], visits = PAPER_TRIALS | trials, [*visits[:-1], visits[-1] | {"debrief": True}, visit]
    paid = {name: value for name, value in paid.items() if value}
    return given | {"visits": [each | paid if each.get("name") == DELAYED else each for each in visits]}


def refuse_idle_bonus(document: Mapping[str, Any], visits: Sequence[Visit]) -> None:
    """In what is handed in. A stored draft still opens, without that bonus."""
    if document.get("bonus", {}).get("delayed_test") and not any(each.name == DELAYED for each in visits):
        text = "There is a bonus for a delayed test, but no such test. Give it a delay, or remove the bonus."
        raise SettingError(text, ("bonus", "delayed_test"))


def _take(table: dict[str, Any], key: str, *inner: str) -> Any:
    """Removes a setting from copies of the tables on its way, since they may be a stored study's."""
    if not inner:
        return table.pop(key, None)
    if not isinstance(table.get(key), dict):
        return None
    table[key] = dict(table[key])
    return _take(table[key], *inner)


def _as_it_was(condition: Any) -> Any:
    """Graded strictly, and with only a prompt and an answer on a card."""
    if not isinstance(condition, dict) or not isinstance(protocol := condition.get("protocol", {}), dict):
        return condition
    return condition | {"protocol": {"grading": STRICT, "show_columns": False} | protocol}
