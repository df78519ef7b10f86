"""From the appraisal of every card to one card, drawn with a known probability."""

from collections.abc import Sequence
from random import Random

import numpy as np

from cards.policies import Choice, Setup, Turn
from knowledge.planning import reasons
from knowledge.planning.scope import distractors_allowed, items_in_scope
from knowledge.planning.settings import PlannerSettings
from models_pkt.associations.model import AssociationLearner
from models_pkt.events import EX, KINDS, MC, TP, kind_id
from models_pkt.planning.appraisal import FeedbackRules, appraise
from models_pkt.planning.kinds import open_kinds
from models_pkt.planning.outlook import Outlook

# Knowledge is judged this many cards after the last, so that cramming counts for little.
AFTERWARDS = 4  # chosen by judgement
GAP = 1  # cards before a phrase may come again; chosen by judgement


def plan_card(
    learner: AssociationLearner,
    setup: Setup,
    options: PlannerSettings,
    turns: Sequence[Turn],
    rng: Random,
) -> Choice:
    cards, items = [turn for turn in turns if turn.attempt == 1], items_in_scope(setup, turns)
    protocol, teachable = setup.protocol, np.isin(items, setup.pool)
    outlook = Outlook(learner, np.array(items), protocol.cards - len(cards) + AFTERWARDS)
    allowed, shown_by = distractors_allowed(setup, items, outlook.true)
    offered = min(protocol.options, 1 + allowed[teachable].sum(axis=1).min())
    retry_chance = protocol.retry_chance * (protocol.max_attempts > 1)
    rules = FeedbackRules(offered, retry_chance, protocol.reveal_chance, protocol.choice_reveal_chance)
    appraisal = appraise(outlook, rules, allowed)
    met = learner.memory.has_met(outlook.answers[outlook.true])

    kinds = np.array(protocol.kind_mix) > 0
    if not options.free_choice:
        kinds = open_kinds(protocol.kind_mix, protocol.cards, [kind_id(card.kind) for card in cards])
    if kinds[EX] and not met.any():
        kinds = np.arange(len(KINDS)) == EX
    candidates = _sensible(
        teachable[:, None] & kinds, met, np.isin(items, [c.item for c in cards[len(cards) - GAP :]])
    )
    gains = np.where(candidates, appraisal.gain, -np.inf)
    row, kind = map(int, np.unravel_index(gains.argmax(), gains.shape))
    best = items[row], kind

    explored = rng.random() < options.exploration
    item, kind = (rng.choice(setup.pool), rng.choice(np.flatnonzero(kinds).tolist())) if explored else best
    by_chance = options.exploration / (len(setup.pool) * int(kinds.sum()))
    ranking = reasons.ranking(setup.deck, items, gains, appraisal)
    if (item, kind) != best:
        return Choice(item, KINDS[kind], by_chance, reason=reasons.at_random(ranking, outlook))
    # With too few wrong answers in scope, the session draws them from the whole deck.
    planned = kind == MC and offered == protocol.options
    distractors = [shown_by[option] for option in appraisal.distractors[row].tolist()] if planned else []
    reason = reasons.as_best(ranking, outlook, appraisal, row, planned)
    return Choice(item, KINDS[kind], 1 - options.exploration + by_chance, distractors, reason)


def _sensible(candidates: np.ndarray, met: np.ndarray, just_shown: np.ndarray) -> np.ndarray:
    """While another card is open, nobody types a word they never met, or gets a phrase twice running."""
    typing = np.arange(len(KINDS)) == TP
    for unwanted in (~met[:, None] & typing, just_shown[:, None]):
        if (candidates & ~unwanted).any():
            candidates = candidates & ~unwanted
    return candidates
