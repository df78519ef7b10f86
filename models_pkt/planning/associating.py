"""Every card that could come next, as the associations judge it."""

import numpy as np

from models_pkt.associations.layout import TEMPLATE_FACET
from models_pkt.associations.memory import REVEALED, SHOWN, TYPED_RIGHT
from models_pkt.events import EX, KINDS, MC, TP
from models_pkt.facets import FACETS
from models_pkt.planning.outlook import Outlook
from models_pkt.planning.terms import Appraisal, Distractors, FeedbackRules

_FACET_OF_TEMPLATE = np.eye(len(FACETS), dtype=np.float32)[TEMPLATE_FACET]


def by_associations(outlook: Outlook, rules: FeedbackRules, allowed: np.ndarray) -> Appraisal:
    """`allowed` is (items, options): those that may be distractors, at least `rules.options - 1` in a row."""
    sheet, items = outlook.sheet, np.arange(len(allowed))
    gain, chance = np.zeros((2, len(items), len(KINDS)))
    by_facet, refuted = outlook.gain_if_true(SHOWN) @ _FACET_OF_TEMPLATE, outlook.gain_if_refuted()
    revealed, typed_right = (outlook.gain_if_true(each).sum(axis=1) for each in (REVEALED, TYPED_RIGHT))
    gain[:, EX] = by_facet.sum(axis=1)

    typed = outlook.responses(TP)
    right = chance[:, TP] = typed[sheet.true, items]
    refuting = typed * refuted
    gain[:, TP] = right * typed_right + refuting.sum(axis=0) + (1 - right) * rules.reveal_chance * revealed

    merits = np.array([sheet.unlike - typed.T, -typed.T, typed.T, refuting.T])  # as `DISTRACTOR_STYLES`
    sets = _best(np.where(allowed, merits, -np.inf), rules.options - 1)
    by_set, right = _choice_gains(outlook, sets, refuted, revealed, rules)
    style = by_set.argmax(axis=0)
    gain[:, MC], chance[:, MC] = by_set[style, items], right[style, items]
    distractors = Distractors(sheet.answers[sets[:, style, items].T], style)
    return Appraisal(float(outlook.chance_later.mean()), gain, chance, by_facet, distractors)


def _best(merits: np.ndarray, count: int) -> np.ndarray:
    """From (styles, items, options) to (count, styles, items). It is quicker than to sort."""
    rows, found = merits.reshape(-1, merits.shape[2]), np.empty((count, *merits.shape[:2]), np.intp)
    for place in found.reshape(count, len(rows)):
        rows[np.arange(len(rows)), rows.argmax(axis=1, out=place)] = -np.inf
    return found


def _choice_gains(
    outlook: Outlook, sets: np.ndarray, refuted: np.ndarray, revealed: np.ndarray, rules: FeedbackRules
) -> tuple[np.ndarray, np.ndarray]:
    """(styles, items) the gain, and the chance of a right first attempt. It looks one retry ahead."""
    sheet, items = outlook.sheet, np.arange(len(revealed))
    options = np.empty((len(sets) + 1, *sets.shape[1:]), np.intp)
    options[0], options[1:] = sheet.true, sets
    chances = outlook.responses(MC, options)
    first, wrong = chances[0], chances[1:]
    retry_chance = rules.retry_chance * (len(sets) > 1)
    right = first + retry_chance * first * (wrong / np.maximum(1 - wrong, 1e-6)).sum(axis=0)
    contrast = sheet.differs[items, sets].sum(axis=0) / max(len(sets), 1)
    from_errors = (wrong * refuted[sets, items]).sum(axis=0)
    from_reveal = (1 - right) * rules.choice_reveal_chance * revealed
    return right * outlook.gain_if_chosen(contrast) + from_errors + from_reveal, first
