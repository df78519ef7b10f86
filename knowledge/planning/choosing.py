"""From the appraisal of every card to one card, drawn with a known probability."""

from collections.abc import Iterator, Sequence
from random import Random

import numpy as np

from cards.policies import Choice, Setup, Turn
from knowledge.planning import reasons
from knowledge.planning.scope import InScope, in_scope, items_in_scope
from knowledge.planning.settings import PlannerSettings
from models_pkt.events import EX, FLIP, KINDS, MC, TP, kind_id
from models_pkt.personal import PersonalLearner
from models_pkt.planning.appraisal import appraise
from models_pkt.planning.kinds import lagging_kinds, open_kinds, readiest_kind
from models_pkt.planning.recalling import has_met
from models_pkt.planning.terms import Appraisal, FeedbackRules, Horizon
from models_pkt.recall.record import DAY

# Knowledge is judged this many cards after the last, which is the middle of the paper's quiz.
AFTERWARDS = 4
GAP = 1  # cards before a phrase may come again; chosen by judgement
TYPES = 8  # of learner, that stand for all; in simulation they taught as much as 32


class Chooser:
    """Chooses the cards of one session.

    Attributes:
        learner: What the model believes of them. Its caller keeps it up to date.
        setup, settings: The session's.
        timeless: The model is of the first release. A study that is under way with it must not change, so
            it weighs every type and takes the best card of any kind, as it did then.
    """

    def __init__(self, learner: PersonalLearner, setup: Setup, settings: PlannerSettings) -> None:
        self.learner, self.setup, self.settings = learner, setup, settings
        self.timeless = learner.model.trust is None
        self._latest: tuple[list[int], InScope] | None = None

    def choose(self, turns: Sequence[Turn], now: float, rng: Random) -> Choice:
        """`now` is a moment on the learner's clock."""
        setup, exploration = self.setup, self.settings.exploration
        cards, items = [turn for turn in turns if turn.attempt == 1], items_in_scope(setup, turns)
        if not self._latest or self._latest[0] != items:
            self._latest = items, in_scope(setup, self.learner.deck, items)
        view = self._latest[1]
        horizon = Horizon(setup.protocol.cards - len(cards) + AFTERWARDS, self._wait())
        appraisal = self.appraise(view, now, horizon)

        met = has_met(self.learner.recall, view.scope.prompts)
        kinds = self._open_kinds(cards, met)
        candidates = view.teachable[:, None] & kinds
        for unwanted in self._unwanted(cards, items, met):
            if (candidates & ~unwanted).any():
                candidates &= ~unwanted
        gains = np.where(candidates, appraisal.gain, -np.inf)
        if kind_first := not (self.timeless or self.settings.free_choice):
            readiest = readiest_kind(gains, appraisal.gain[view.teachable].mean(axis=0))
            gains[:, np.arange(len(KINDS)) != readiest] = -np.inf
        row, kind = self.best(gains, appraisal, view, horizon)
        best = items[row], kind

        explored = rng.random() < exploration
        item, kind = (
            (rng.choice(setup.pool), rng.choice(np.flatnonzero(kinds).tolist())) if explored else best
        )
        by_chance = exploration / (len(setup.pool) * int(kinds.sum()))
        ranking = reasons.ranking(setup.deck, items, gains, appraisal)
        reason = {
            "knowledge": round(appraisal.knowledge, 3),
            "best": ranking,
            "explored": (item, kind) != best,
        }
        if horizon.seconds and not self.timeless:
            reason["tomorrow"] = True
        if (item, kind) != best:
            return Choice(item, KINDS[kind], by_chance, reason={"text": reasons.at_random(ranking), **reason})
        distractors, style = [], None
        # With too few wrong answers in scope, the session draws them from the whole deck.
        if kind == MC and appraisal.distractors and view.options == setup.protocol.options:
            distractors = [view.shown_by[answer] for answer in appraisal.distractors.answers[row].tolist()]
            style = int(appraisal.distractors.style[row])
        text = reasons.as_best(ranking, setup.deck.items[item], appraisal.by_facet[row], style, kind_first)
        return Choice(item, KINDS[kind], 1 - exploration + by_chance, distractors, {"text": text, **reason})

    def appraise(self, view: InScope, now: float, horizon: Horizon) -> Appraisal:
        protocol = self.setup.protocol
        retry_chance = protocol.retry_chance * (protocol.max_attempts > 1)
        rules = FeedbackRules(
            view.options, retry_chance, protocol.reveal_chance, protocol.choice_reveal_chance
        )
        return appraise(self.learner, view.scope, now, horizon, rules, None if self.timeless else TYPES)

    def best(
        self, gains: np.ndarray, appraisal: Appraisal, view: InScope, horizon: Horizon
    ) -> tuple[int, int]:
        """Its row and kind. The benchmark's slow search puts its own in place of this."""
        return divmod(int(gains.argmax()), len(KINDS))

    def _wait(self) -> float:
        """A session teaches for its quiz, and one without a quiz for tomorrow."""
        protocol = self.setup.protocol
        return 0 if protocol.quiz_trained or (protocol.quiz and self.setup.deck.quiz) else DAY

    def _open_kinds(self, cards: Sequence[Turn], met: np.ndarray) -> np.ndarray:
        protocol = self.setup.protocol
        if self.settings.free_choice:
            kinds = np.array(protocol.kind_mix) > 0
        else:
            kinds = open_kinds(protocol.kind_mix, protocol.cards, _kinds_of(cards))
        return np.arange(len(KINDS)) == EX if kinds[EX] and not met.any() else kinds

    def _unwanted(self, cards: Sequence[Turn], items: Sequence[int], met: np.ndarray) -> Iterator[np.ndarray]:
        """Masks of (items, kinds) that are passed over while another card is open, the worst first."""
        kinds, latest = np.arange(len(KINDS)), {card.item for card in cards[len(cards) - GAP :]}
        yield ~met[:, None] & (kinds == TP)
        yield np.array([[item in latest] for item in items])
        if self.timeless:
            return
        protocol, shown = self.setup.protocol, _kinds_of(cards)
        last_kind = {card.item: kind for card, kind in zip(cards, shown, strict=True)}
        yield np.array([[last_kind.get(item) == EX] for item in items]) & (kinds == EX)
        if not self.settings.free_choice:
            yield ~lagging_kinds(protocol.kind_mix, protocol.cards, shown)


def _kinds_of(cards: Sequence[Turn]) -> list[int]:
    """A flip counts toward the share of typing cards, since it too asks for recall."""
    return [TP if (kind := kind_id(card.kind)) == FLIP else kind for card in cards]
