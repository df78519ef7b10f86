"""Signs that a session may not be an honest effort. A flag is a reason to look, and excludes nobody."""

import math
from collections import Counter, defaultdict
from datetime import timedelta
from typing import Any, NamedTuple

from django.db.models import BooleanField, Case, Count, F, Q, QuerySet, When

from cards.text import split_cell
from students.models import Event, Session
from studies.analysis_schema import FLAGS
from studies.results.blocks import QUESTION

FAST_MS = 1000
FAST_SHARE, FEWEST_QUESTIONS = 1 / 3, 6
SAME_OPTION_SHARE, SAME_OPTION_CHANCE = 0.75, 0.005

LABELS = FLAGS
RULES = {
    "too_fast": f"A third or more of at least {FEWEST_QUESTIONS} questions were answered in under a second.",
    "tabbed_away": "The page was hidden while a card was up.",
    "pasted": "Text was pasted or dropped into an answer.",
    "same_option": "Three quarters or more of first choices were in one position, "
    "which chance gives less than once in 200 sessions.",
}


class Flags(NamedTuple):
    """The flags, then the counts behind them. A question is the first attempt at any card but an example."""

    too_fast: bool = False
    tabbed_away: bool = False
    pasted: bool = False
    same_option: bool = False
    questions: int = 0
    fast_answers: int = 0
    tab_aways: int = 0
    pastes: int = 0
    choices: int = 0
    same_position: int = 0

    @property
    def raised(self) -> list[str]:
        return [name for name in LABELS if getattr(self, name)]


def session_flags(sessions: QuerySet[Session] | list[int]) -> defaultdict[int, Flags]:
    """By session id, in two queries. A session with no answers has `Flags()`."""
    events = Event.objects.filter(session__in=sessions)
    # The browser's stopwatch leaves out the network and the feedback. A script may not send one.
    # CASE, since with OR, SQLite would do its slow arithmetic on dates for every row.
    fast = Case(
        When(client_ms=None, then=Q(answered_at__lt=F("served_at") + timedelta(milliseconds=FAST_MS))),
        default=Q(client_ms__lt=FAST_MS),
        output_field=BooleanField(),
    )
    counts = events.values_list("session").annotate(
        questions=Count("pk", filter=QUESTION),
        fast_answers=Count("pk", filter=QUESTION & fast),
        tab_aways=Count("pk", filter=Q(tabbed_away=True)),
        pastes=Count("pk", filter=Q(pasted=True)),
    )
    positions, widths = _chosen_positions(events)
    found: defaultdict[int, Flags] = defaultdict(Flags)
    for session, questions, fast_answers, tab_aways, pastes in counts:
        choices, same = len(positions[session]), max(Counter(positions[session]).values(), default=0)
        found[session] = Flags(
            too_fast=questions >= FEWEST_QUESTIONS and fast_answers >= FAST_SHARE * questions,
            tabbed_away=tab_aways > 0,
            pasted=pastes > 0,
            same_option=choices > 0 and _beyond_chance(same, choices, widths[session]),
            questions=questions,
            fast_answers=fast_answers,
            tab_aways=tab_aways,
            pastes=pastes,
            choices=choices,
            same_position=same,
        )
    return found


def raised_by(learners: QuerySet[Any] | list[int]) -> defaultdict[int, list[str]]:
    """By learner id, the flags of any of their visits."""
    sessions = Session.objects.filter(learner__in=learners)
    found, own = session_flags(sessions), defaultdict[int, set[str]](set)
    for session, learner in sessions.values_list("pk", "learner"):
        own[learner].update(found[session].raised)
    return defaultdict(list, {learner: [name for name in LABELS if name in own[learner]] for learner in own})


def _chosen_positions(events: QuerySet[Event]) -> tuple[defaultdict[int, list[int]], dict[int, int]]:
    """For each session, where its first choices stood, and the fewest options that it was offered."""
    positions: defaultdict[int, list[int]] = defaultdict(list)
    widths: dict[int, int] = {}
    choices = events.filter(attempt=1).exclude(options="").values_list("session", "options", "response")
    for session, cell, response in choices.iterator():
        if response in (options := split_cell(cell)):
            positions[session].append(options.index(response))
            widths[session] = min(len(options), widths.get(session, len(options)))
    return positions, widths


def _beyond_chance(same: int, choices: int, width: int) -> bool:
    """Options are shuffled, so an honest learner's positions are uniform however much they know."""
    if same < SAME_OPTION_SHARE * choices:
        return False
    ways = sum(math.comb(choices, k) * (width - 1) ** (choices - k) for k in range(same, choices + 1))
    return bool(width * ways / width**choices < SAME_OPTION_CHANCE)
