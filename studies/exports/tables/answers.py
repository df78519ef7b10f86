"""The participants table's columns for questions: those before and after the cards, and those on pages."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from cards.blocks.parts import every_block
from cards.errors import InputError
from cards.questions import Question, number_in
from cards.text import join_cell
from students.models import Event
from studies.exports.tables.table import Column
from studies.models import Study


class Asking(NamedTuple):
    """A place where a design asks a question on a page.

    Attributes:
        visit, block, name: As the log has them.
    """

    visit: str
    block: str
    name: str


class PageQuestions:
    """One study's. A key is a question's name, after as much of its place as tells it apart."""

    def __init__(self, study: Study) -> None:
        self._cohort, self._keys = study.cohort_id, dict[Asking, str]()
        found = {asking: (question, repeats) for asking, question, repeats in _askings(study)}
        taken = {question.name for question in study.design.questions}
        by_name, by_visit = Counter(each.name for each in found), Counter(each[::2] for each in found)
        self.columns: dict[str, Column] = {}
        for asking, (question, repeats) in found.items():
            is_alone = by_name[asking.name] == 1 and asking.name not in taken
            parts = asking[2:] if is_alone else asking[::2] if by_visit[asking[::2]] == 1 else asking
            key = "_".join(parts).replace("-", "_").replace(".", "_")
            while key in taken:
                key += "_"
            taken.add(key)
            self._keys[asking] = key
            where = f" In the block {asking.block} of the visit {asking.visit}."
            column = question_column(key, question, where + " One for each time, joined by |." * repeats)
            self.columns[key] = column._replace(kind="text") if repeats else column

    def answers(self, learners: Sequence[int]) -> dict[int, dict[str, Any]]:
        """By learner and key."""
        if not self._keys:
            return {}
        pages = Event.objects.filter(session__cohort=self._cohort, session__learner__in=learners, item="")
        fields = "session__learner", "response", "session__label", "block", "trial"
        given: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for learner, response, *asking in pages.order_by("session", "sequence").values_list(*fields):
            if key := self._keys.get(Asking(*asking)):
                given[learner][key].append(response)
        return {
            learner: {key: self._value(key, responses) for key, responses in own.items()}
            for learner, own in given.items()
        }

    def _value(self, key: str, responses: list[str]) -> Any:
        if self.columns[key].kind != "number":
            return responses[0] if len(responses) == 1 else join_cell(responses)
        number = number_in(responses[0])
        return int(number) if number is not None and number.is_integer() else number


def question_column(key: str, question: Question, more: str = "") -> Column:
    options = f" Options: {'; '.join(question.options)}." if question.options else ""
    is_number = question.kind == "number"
    return Column(
        f"answer_{key}", "number" if is_number else "text", f"Asked: {question.text}{options}{more}"
    )


def _askings(study: Study) -> Iterator[tuple[Asking, Question, bool]]:
    """With whether a block that holds it may run it more than once."""
    if not any(block.questions for visit in study.design.visits for _, block in every_block(visit.blocks)):
        return
    for condition in study.design.conditions:
        try:
            occasions = study.itinerary(condition.name).occasions
        except InputError:  # a draft's may be unfinished
            continue
        for occasion in occasions:
            blocks = dict(every_block(occasion.visit.blocks))
            looping = tuple(f"{path}." for path, block in blocks.items() if block.rounds != 1 or block.chunk)
            for path, block in blocks.items():
                for question in block.questions:
                    yield Asking(occasion.name, path, question.name), question, path.startswith(looping)
