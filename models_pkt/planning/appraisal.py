"""The expected gain of every card that could come next, by both parts of the personal model."""

from typing import NamedTuple

import numpy as np

from models_pkt.events import EX, KINDS, MC, TP
from models_pkt.numeric import sigmoid
from models_pkt.personal import PersonalLearner
from models_pkt.planning.associating import by_associations
from models_pkt.planning.outlook import Outlook
from models_pkt.planning.recalling import RecallOutlook
from models_pkt.planning.terms import Appraisal, FeedbackRules, Horizon
from models_pkt.recall.model import FIRST_BREAK

# From this share on, the associations' gain stands alone. In simulation recall's added time and nothing else.
DECIDING_SHARE = 0.8


class ChoiceScope(NamedTuple):
    """The part of a deck that one choice looks at.

    Attributes:
        prompts: Its items.
        allowed: (items, their distinct answers in order) Those that may be distractors.
        drawn: Answers like those that a session draws as distractors, when it is given none.
    """

    prompts: np.ndarray
    allowed: np.ndarray
    drawn: np.ndarray


def appraise(
    learner: PersonalLearner,
    scope: ChoiceScope,
    now: float,
    horizon: Horizon,
    rules: FeedbackRules,
    types: int | None = None,
) -> Appraisal:
    """Chances are the model's own. Gains are mixed as the log odds of typing are.

    `now` is a moment on the learner's clock, and `types` is as for an `Outlook`.
    """
    trust, share = np.array([learner.trust(kind) for kind in range(len(KINDS))]), share_at(learner, horizon)
    associated = None
    if learner.reads_associations:
        outlook = Outlook(learner.associated, scope.prompts, horizon.cards, types)
        associated = by_associations(outlook, rules, scope.allowed)
        if share == trust[MC] == 1:
            return associated

    recalled = RecallOutlook(learner.recall, scope.prompts, now, horizon)
    distractors = associated.distractors if associated else None
    asked = np.zeros((len(scope.prompts), len(KINDS)))
    asked[:, MC] = recalled.choosing(rules.options, distractors.answers if distractors else scope.drawn[None])
    log_odds, later = recalled.now[:, None] + asked, recalled.later
    if associated:
        log_odds += trust * (_logit(associated.chance_right) - recalled.at_once[:, None] - asked)
        later = later + share * (_logit(outlook.chance_later) - later)
    knowledge, right = float(sigmoid(later).mean()), sigmoid(log_odds)
    right[:, EX] = 0
    if associated and share >= DECIDING_SHARE:
        return associated._replace(knowledge=knowledge, chance_right=right)
    gain, by_facet = recalled.gains(right, rules)
    if associated:
        gain += share * (associated.gain - gain)
        by_facet += share * (associated.by_facet - by_facet)
    # Rounding must not break ties, for it depends on how many turns a process took in at once.
    return Appraisal(knowledge, gain.round(10), right, by_facet, distractors)


def share_at(learner: PersonalLearner, horizon: Horizon) -> float:
    """The associations' share in typing then. A break ends it, in a model that knows of breaks."""
    return 0 if horizon.seconds >= FIRST_BREAK and learner.model.trust is not None else learner.trust(TP)


def _logit(chances: np.ndarray) -> np.ndarray:
    chances = chances.clip(1e-6, 1 - 1e-6)
    return np.log(chances / (1 - chances))
