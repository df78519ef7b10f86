"""Fitted associations, and what they make of one learner."""

from functools import cached_property

import numpy as np

from models_pkt.associations.layout import TEMPLATE_IS_HABIT, TEMPLATES, layout_of
from models_pkt.associations.memory import EXPERIENCES, LEAVES, RETENTION, Recalled, TraceMemory, strength
from models_pkt.associations.naming import Association, describe
from models_pkt.associations.parameters import (
    LAPSE,
    NEUTRAL,
    PARTS,
    TRAITS,
    TYPES,
    AssociationParameters,
    context_of,
)
from models_pkt.associations.question import question_of
from models_pkt.events import EX, KINDS, MC, Observation
from models_pkt.lexicon import Lexicon
from models_pkt.model import Gate, LearnerState, Model
from models_pkt.numeric import softmax

# How many of a learner's own errors weigh as much as the group's share of errors outside the deck.
_PRIOR_ERRORS = 2  # chosen by judgement
_MOST_TABULATED = 100  # items; chosen by judgement


class AssociationModel(Model):
    """Fitted associations: their `parameters`, and the `penalty` that they were fitted with."""

    name = "associations"

    def __init__(
        self, deck: Lexicon, parameters: AssociationParameters, outside: np.ndarray, penalty: float
    ) -> None:
        """`outside` is, by kind of card, the share of errors that name no answer of the deck."""
        self.deck, self.parameters, self.outside, self.penalty = deck, parameters, outside, penalty
        self.layout = layout_of(deck)
        expected = AssociationParameters.zeros(self.layout.hunch_count)
        if [part.shape for part in parameters] != [part.shape for part in expected]:
            raise ValueError("the parameters do not suit the deck")
        if outside.shape != (len(KINDS),) or not ((outside >= 0) & (outside < 1)).all():
            raise ValueError("not shares")
        self._type_dials = (NEUTRAL + TRAITS @ parameters.loadings).astype(float)

    def start(self) -> "AssociationLearner":
        return AssociationLearner(self)

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        return self.parameters._asdict() | {"outside": self.outside}

    def dials(self, context: tuple[float, ...]) -> np.ndarray:
        """(types, dials)"""
        return self._type_dials + np.dot(context, self.parameters.context)

    def hunch_table(self, prompts: np.ndarray, options: np.ndarray) -> np.ndarray:
        """(prompts, options): the starting state's part of each score."""
        if len(self.deck.items) > _MOST_TABULATED:
            return self._hunches(prompts, options)
        return self._every_hunch.take(prompts, axis=0).take(options, axis=1)

    @cached_property
    def _every_hunch(self) -> np.ndarray:
        return self._hunches(np.arange(len(self.deck.items)), self.deck.every_answer)

    def _hunches(self, prompts: np.ndarray, options: np.ndarray) -> np.ndarray:
        return self.parameters.hunches.take(self.layout.hunches(prompts, options)).sum(axis=2)

    def weigh(self, features: Recalled) -> np.ndarray:
        return np.einsum("ftr,ftr->f", strength(features.traces), self.parameters.gates[features.template])

    def gates(self) -> list[Gate]:
        """Acquisition is the weight a first experience adds, and retention the share left a card later."""
        found = []
        for experience, left in zip(EXPERIENCES, LEAVES, strict=True):
            now, later = (
                (self.parameters.gates * strength(left[:, None] * kept)).sum(axis=(1, 2))
                for kept in (np.ones(len(RETENTION)), RETENTION)
            )
            kept = np.divide(later, now, out=np.zeros(len(now)), where=now != 0).clip(0, 1)
            found += [
                Gate(f"{cue} → {facet}", experience, float(added), float(share))
                for (cue, facet), added, share in zip(TEMPLATES, now, kept, strict=True)
            ]
        return found


class AssociationLearner(LearnerState):
    """One learner's associations: their `memory`, and a posterior over `types`."""

    def __init__(self, model: AssociationModel) -> None:
        self.model, self.deck = model, model.deck
        self.memory = TraceMemory(model.layout)
        self.types = softmax(model.parameters.shares.astype(float))  # the posterior
        self._errors = np.full(len(KINDS), float(_PRIOR_ERRORS))
        self._outside = model.outside * self._errors
        self._retry: tuple[int, set[int]] | None = None
        self._latest: tuple[object, np.ndarray] | None = None

    def update(self, event: Observation) -> None:
        if event.kind != EX:
            options, offset, named = question_of(self.memory, event)
            context = context_of(event.kind, event.quiz, event.attempt > 1, self.memory.clock)
            chance = self._by_type(event.prompt, options, offset, context, len(event.options))[named]
            self.types = self.types * ((chance if event.response >= 0 else 1 - chance) + 1e-9)
            self.types /= self.types.sum()
            self._errors[event.kind] += not event.correct
            self._outside[event.kind] += event.response < 0
        failed_choice = event.kind == MC and not event.correct
        self._retry = (
            (event.prompt, set(event.options.tolist()) - {event.response}) if failed_choice else None
        )
        self.memory.add(event)
        self._latest = None

    def assume_type(self, index: int) -> None:
        """Be one learner, and no longer a belief about one."""
        self.types = np.eye(TYPES)[index]

    def associations(self) -> list[Association]:
        """The weights that this learner has acquired, largest first."""
        features = self.memory.recall(np.arange(len(self.deck.items)))
        return describe(self.deck, features, self.model.weigh(features))

    def responses(self, prompt: int, kind: int, options: np.ndarray, *, quiz: bool = False) -> np.ndarray:
        """The chance of each option. What they lack of 1 is that of an error outside the deck."""
        chances = self._chances(prompt, kind, options, quiz)
        chances[options != self.deck.answer_of[prompt]] *= 1 - self._outside[kind] / self._errors[kind]
        return chances

    def distribution(self, prompt: int, kind: int, options: np.ndarray, *, quiz: bool = False) -> np.ndarray:
        chances = self.responses(prompt, kind, options, quiz=quiz)
        return chances / chances.sum()

    def chance(self, prompt: int, kind: int, options: np.ndarray, *, quiz: bool = False) -> float:
        return float(self._chances(prompt, kind, options, quiz)[options == self.deck.answer_of[prompt]].sum())

    def _chances(self, prompt: int, kind: int, options: np.ndarray, quiz: bool) -> np.ndarray:
        """Of each option, were every error to name an answer of the deck."""
        retry = kind == MC and self._retry == (prompt, set(options.tolist()))
        offset = self.memory.head_start(self.deck.answer_of[prompt], options) * float(kind != MC)
        context = context_of(kind, quiz, retry, self.memory.clock)
        return self._by_type(prompt, options, offset, context, len(options)) @ self.types

    def _by_type(
        self, prompt: int, options: np.ndarray, offset: np.ndarray, context: tuple[float, ...], count: int
    ) -> np.ndarray:
        """(options, types): the chance of each option. A lapse is a guess among `count`."""
        # A simulated learner asks thrice about one card: which answer, whether right, and what that tells.
        card = prompt, options.tobytes(), offset.tobytes(), context, count, self.memory.clock
        if self._latest and self._latest[0] == card:
            return self._latest[1]
        dials = self.model.dials(context)
        scores = self._parts(prompt, options) @ dials[:, :PARTS].T + offset[:, None]
        odds = np.exp(scores - scores.max(axis=0))
        lapse = 1 / (1 + np.exp(-dials[:, LAPSE]))
        self._latest = card, odds * ((1 - lapse) / odds.sum(axis=0)) + lapse / count
        return self._latest[1]

    def _parts(self, prompt: int, options: np.ndarray) -> np.ndarray:
        layout, features = self.model.layout, self.memory.recall(prompt)
        slots = 2 * features.value + TEMPLATE_IS_HABIT.take(features.template)
        by_value = np.bincount(slots, self.model.weigh(features), 2 * layout.value_count).reshape(-1, 2)
        values = layout.facets.take(options, axis=0)
        remembered = by_value.take(values, axis=0).reshape(len(options), -1)
        agrees = values == layout.facets[layout.answer_of[prompt]]
        hunch = self.model.hunch_table(np.array([prompt]), options).T
        return np.concatenate([remembered, agrees, hunch], axis=1)
