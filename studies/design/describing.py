"""What each part of a design does, in words. A cited value stays in its braces."""

from collections.abc import Callable, Iterator
from typing import Any

from cards.blocks.citing import as_text, is_cite
from cards.blocks.dealing import Factor
from cards.blocks.filters import ByColumn, texts
from cards.blocks.parts import PASTS, PRACTICE, TEST, Block, Selection
from cards.blocks.past import RELATIVE
from cards.blocks.trials import Step, Trial
from cards.protocol import PAPER, Protocol
from cards.questions import Question
from cards.settings import fields_of
from studies.schema import ConditionDesign
from studies.visit_schema import Visit

Phrases = Iterator[Any]  # each a text, or anything false where there is nothing to say

_EXCERPT = 70  # characters of a long text
_NOT_SAID = {"name", "code", "redirect"}
_ORDERS = {
    "shuffled": "shuffled",
    "fixed": "shuffled once",
    "listed": "as listed",
    "latin": "in an order that a Latin square varies across people",
}
_RESPONSES = {
    "none": "Shows {prompt} with {answer}",
    "flip": "Shows {prompt}; the person recalls {answer}, turns the card and grades themselves",
    "type": "Shows {prompt}; the person types {answer}",
    "auto": "Shows {prompt}; the person types {answer}, or a synonym in a deck of synonyms",
    "choose": "Shows {prompt}; the person chooses {answer}",
    "synonym": "Shows {prompt}; the person types a synonym",
    "rate": "Shows {prompt} for a rating",
}
_FEEDBACKS = {
    "none": "no feedback",
    "verdict": "feedback says right or wrong",
    "answer": "feedback gives the answer",
}
_SINCE = {"visit": " in this visit", "study": " over all visits"}
_AT_CAP = {"set_aside": "items not learned are then left out", "stop": "whoever falls short goes no further"}


class Unsaid:
    """A part's settings, each to be taken once. Those that no sentence takes are listed by their labels."""

    def __init__(self, part: Any, is_first: bool, is_nested: bool) -> None:
        self.part, self.known, self.is_first, self.is_nested = (
            part,
            fields_of(type(part)),
            is_first,
            is_nested,
        )
        self.left = dict.fromkeys(self.known.keys() - _NOT_SAID)

    def __getattr__(self, name: str) -> Any:
        self.left.pop(name, None)
        return getattr(self.part, name)

    def rest(self) -> Iterator[str]:
        for name, setting in self.known.items():
            value = getattr(self.part, name)
            if name in self.left and not setting.default_factory and value != setting.default:
                yield _labelled(str(setting.title), value)


def describe(part: Any, *, is_first: bool = False, is_nested: bool = False) -> str:
    """`is_first` in its list; `is_nested` where a block around it has chosen its items."""
    unsaid = Unsaid(part, is_first, is_nested)
    sentences = [*filter(None, _DESCRIBERS[type(part)](unsaid)), *unsaid.rest()]
    return " ".join(each[0].upper() + each[1:] + "." * (not each.endswith("”")) for each in sentences)


def _labelled(label: str, value: Any) -> str:
    if isinstance(value, bool):
        return label if value else f"{label}: no"
    if isinstance(value, tuple | list):
        return f"{label}: {', '.join(map(_plain, value))}"
    return f"{label}: {_quoted(value) if isinstance(value, str) and ' ' in value else _plain(value)}"


def _plain(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else as_text(value)


def _count(number: Any, noun: str) -> str:
    return f"{_plain(number)} {noun}{'s' * (number != 1)}"


def _quoted(text: str) -> str:
    line = " ".join(text.lstrip("# ").replace("**", "").split())
    return f"“{line[:_EXCERPT]}{'…' * (len(line) > _EXCERPT)}”"


def _joined(*phrases: Any) -> str:
    return ", ".join(filter(None, phrases))


def _when(part: Unsaid) -> str:
    return f"only where {part.when} is true" if is_cite(part.when) else "" if part.when else "switched off"


def _value(wanted: str) -> str:
    low, dots, high = wanted.partition("..")
    if not dots or low == high:
        return low or "empty"
    return f"{low} to {high}" if low and high else f"{low} or more" if low else f"up to {high}"


def _whose(wanted: ByColumn) -> str:
    clauses = []
    for column, values in wanted.items():
        among = " or ".join(_value(each) for each in texts(values) if not each.startswith("!"))
        clauses += [f"{column} is {among}"] * bool(among)
        clauses += [f"{column} is not {_value(each[1:])}" for each in texts(values) if each.startswith("!")]
    return f" whose {' and '.join(clauses)}" if clauses else ""


def _items(part: Unsaid) -> str:
    scope = part.past_in
    if scope in RELATIVE:
        scope = scope.replace("_", " ").replace("last", "the last")
    past = part.past and f" {PASTS.get(part.past, part.past).lower()}{f' in {scope}' * bool(scope)}"
    narrowed = ",".join(filter(None, (_whose(part.items), past)))
    items = f"{'those' if part.is_nested else 'the'} items{narrowed}"
    if part.sample is not None:
        return f"a random {part.sample} of {items}"
    return items if narrowed or part.is_nested else "all items"


def _selection(part: Unsaid) -> Phrases:
    yield f"also {_items(part)}"
    yield _when(part)


def _block(block: Unsaid) -> Phrases:
    role = {TEST: "a test: ", PRACTICE: "practice: ", "": ""}.get(block.role, f"{block.role}: ")
    if block.is_page:
        asked = f" with {_count(len(block.questions), 'question')}" * bool(block.questions)
        yield _joined(f"{role}a page{asked}", block.seconds and f"for {_plain(block.seconds)} s") + (
            f": {_quoted(block.text)}" if block.text else ""
        )
    elif block.order == "policy":
        policy = f"the {block.policy} policy" if block.policy else "the condition’s policy"
        cards = "its training cards" if block.cap is None else _count(block.cap, "card")
        yield _joined(
            f"{role}{policy} chooses {cards} from {_items(block)}", block.trial and f"as {block.trial}"
        )
    else:
        what = "runs the blocks below" if block.blocks else f"trial {block.trial}"
        yield f"{role}{what} on {_joined(_items(block), *_pacing(block))}"
        yield from _criteria(block)
    yield block.notice and f"begins with {_quoted(block.notice)}"
    yield _when(block)


def _pacing(block: Unsaid) -> Phrases:
    order = {"sorted": f"sorted by {block.by}", "alternating": f"alternating by {block.by}", **_ORDERS}
    yield order.get(block.order, block.order and f"in the order {block.order}")
    yield block.chunk and f"in chunks of {block.chunk}"
    yield block.times != 1 and f"{_count(block.times, 'card')} of each"
    yield block.rounds != 1 and not block.until and f"for {_count(block.rounds, 'round')}"
    yield block.lag is not None and f"with {_count(block.lag, 'card')} between two of one item"
    yield block.first_trial and f"the first as {block.first_trial}"
    yield block.fillers and f"filling gaps with items{_whose(block.fillers)}"
    yield block.cap is not None and f"at most {_count(block.cap, 'card')}"


def _criteria(block: Unsaid) -> Phrases:
    right = f"right{' in a row' * bool(block.in_a_row)}{_SINCE.get(block.count_from, '')}"
    yield block.until and _joined(
        f"repeats until each item has {block.until} {right}",
        f"for at most {_count(block.rounds, 'round')}",
        _AT_CAP.get(block.at_cap),
    )
    yield block.drop_after and f"an item drops out after {block.drop_after} {right}"


def _trial(trial: Unsaid) -> Phrases:
    sides = [f"the {each}" for each in (trial.prompt, trial.answer or "option that they prefer")]
    prompt, answer = sides[::-1] if trial.direction == "production" and trial.answer else sides
    wording = _RESPONSES.get(trial.respond) if trial.answer or trial.respond != "none" else "Shows {prompt}"
    said = wording.format(prompt=prompt, answer=answer) if wording else f"the response is {trial.respond}"
    if trial.respond == "choose":
        said += f" from the item’s {trial.options}" if trial.options else f" among {trial.choices}"
    yield _joined(
        said,
        is_cite(trial.direction) and f"in the direction {trial.direction}",
        trial.seconds and f"{'for' if trial.respond == 'none' else 'within'} {_plain(trial.seconds)} s",
    )
    yield trial.rating and f"asks on a scale of {len(trial.scale)}: {_quoted(trial.rating)}"
    feedback = _FEEDBACKS.get(trial.feedback, trial.feedback and f"feedback is {trial.feedback}")
    if trial.feedback_seconds:
        feedback = f"{feedback or 'feedback stays'} for {_plain(trial.feedback_seconds)} s"
    yield feedback


def _step(step: Unsaid) -> Phrases:
    shown = " and ".join([*(f"the {each}" for each in step.show), *[_quoted(step.text)] * bool(step.text)])
    yield f"before the card: {shown or 'a blank'} for {_plain(step.seconds)} s"


def _visit(visit: Unsaid) -> Phrases:
    delay = f"{_count(visit.after_days, 'day')} after" if visit.after_days else "straight after"
    since = visit.since or "the visit before"
    window = visit.window_days and f"and stays open for {_count(visit.window_days, 'day')}"
    yield "begins on arrival" if visit.is_first else _joined(f"opens {delay} {since}", window)
    if visit.repeat != 1:
        again = f"takes place {visit.repeat} times"
        yield _joined(again, visit.is_first and f"each {delay} the last", visit.is_first and window)
    yield _when(visit)
    yield visit.required is False and "missing it does not end the study"
    yield is_cite(visit.required) and f"missing it ends the study where {visit.required} is true"
    yield visit.instructions and "has instructions of its own"
    yield visit.bonus and f"earns a bonus of {_plain(visit.bonus)}"


def _factor(factor: Unsaid) -> Phrases:
    how = "by a Latin square across people" if factor.assign == "latin" else "at random for each person"
    yield _joined(
        f"items{_whose(factor.items)} are dealt into {' / '.join(factor.levels)} {how}",
        factor.by and f"keeping each {factor.by} together",
        factor.match and f"matched on {factor.match}",
    )
    for column, values in factor.sets.items():
        yield f"its levels set {column} to {' / '.join(texts(values))}"


def _question(question: Unsaid) -> Phrases:
    yield _quoted(question.text)
    answer = {"number": "a number", "text": "text"}.get(question.kind) or " · ".join(question.options)
    yield _joined(answer, not question.required and "optional")


def _condition(condition: Unsaid) -> Phrases:
    yield f"{condition.quota:,} places" if condition.quota else "no limit on places"
    yield f"deck {condition.deck}"
    values = ", ".join(
        f"{{{name}}} is {as_text(value) or 'empty'}" for name, value in condition.values.items()
    )
    yield values
    own, paper = Protocol.parse(condition.protocol).to_json(), PAPER.to_json()
    for name, value in own.items():
        if value != paper[name] and name != "policy_settings":
            yield _labelled(str(fields_of(Protocol)[name].title), value)
    yield from (_labelled(name, value) for name, value in own["policy_settings"].items())


_DESCRIBERS: dict[type, Callable[[Unsaid], Phrases]] = {
    Selection: _selection,
    Block: _block,
    Trial: _trial,
    Step: _step,
    Visit: _visit,
    Factor: _factor,
    Question: _question,
    ConditionDesign: _condition,
}
