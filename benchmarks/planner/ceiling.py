"""What could be gained with knowledge that no planner has, and time that no server has."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from benchmarks.planner.contest import Contestant, mix_of, play, standings
from cards import policies
from cards.deck import Deck
from cards.policies import Setup, Turn
from cards.protocol import PAPER, Protocol
from knowledge.planning.choosing import Chooser
from knowledge.planning.policy import Planner
from knowledge.planning.scope import InScope
from models_pkt.events import EX, MC, Observation
from models_pkt.personal import PersonalLearner, PersonalModel
from models_pkt.planning.terms import Appraisal, Horizon

CANDIDATES = 5
_WRONG_ANSWERS = 2  # the likeliest stand for all


def ceiling(judge: PersonalModel, deck: Deck, planner: str, learners: int) -> dict[str, Any]:
    """The policy named `planner`, beside two that have the judge's own parameters and each learner's type."""
    types: list[int] = []

    class Knowing(Planner):
        chooses = Chooser

        def __init__(self, setup: Setup, earlier: Sequence[Turn] = ()) -> None:
            super().__init__(setup, earlier)
            self.chooser = self.chooses(self.chooser.learner, setup, self.settings)
            self.chooser.learner.associated.assume_type(types[-1])

        def model(self) -> PersonalModel:
            return judge

    class Searching(Knowing):
        chooses = Search

    def tell(learner: Contestant) -> None:
        assert isinstance(learner.state, PersonalLearner)
        types.append(int(learner.state.types.argmax()))

    policies.register("knowing", Knowing)
    policies.register("searching", Searching)
    crowds = {"paper": play(judge, deck, PAPER, learners)}
    exploring = Protocol(kind_mix=mix_of(crowds["paper"]))
    greedy = replace(exploring, policy_settings={"exploration": 0})
    for name, protocol in {
        "planner": replace(exploring, policy=planner),
        "planner, not exploring": replace(greedy, policy=planner),
        "knowing": replace(exploring, policy="knowing"),
        "knowing, not exploring": replace(greedy, policy="knowing"),
        "searching, not exploring": replace(greedy, policy="searching"),
    }.items():
        crowds[name] = play(judge, deck, protocol, learners, tell)
    return standings(crowds, control="paper")


class Search(Chooser):
    """Plays out the best few cards of the planner's kind on copies of the learner, with exact updates.

    A card's value is the knowledge after it, plus the gain of the best card that could follow.
    """

    def best(
        self, gains: np.ndarray, appraisal: Appraisal, view: InScope, horizon: Horizon
    ) -> tuple[int, int]:
        kind = super().best(gains, appraisal, view, horizon)[1]
        rows = [int(row) for row in np.argsort(-gains[:, kind])[:CANDIDATES] if np.isfinite(gains[row, kind])]

        def value(row: int) -> float:
            endings = self._endings(row, kind, appraisal, view)
            return sum(chance * self._after(event, view, horizon) for chance, event in endings if chance)

        return max(rows, key=value), kind

    def _endings(
        self, row: int, kind: int, appraisal: Appraisal, view: InScope
    ) -> Iterator[tuple[float, Observation]]:
        """With their chances. Retries are left out."""
        deck, prompt = self.learner.deck, int(view.scope.prompts[row])
        answer, options = int(deck.answer_of[prompt]), deck.every_answer
        if kind == EX:
            yield 1, Observation(EX, prompt, answer, options, -1, judged=False, revealed=True)
            return
        if kind == MC and appraisal.distractors:
            options = np.append(answer, appraisal.distractors.answers[row])
        event, right = (
            Observation(kind, prompt, answer, options, answer, True, False),
            appraisal.chance_right[row, kind],
        )
        yield right, event
        chances = self.learner.responses(prompt, kind, options) * (options != answer)
        likeliest, protocol = np.argsort(-chances)[:_WRONG_ANSWERS], self.setup.protocol
        reveal = protocol.choice_reveal_chance if kind == MC else protocol.reveal_chance
        for place in likeliest:
            chance = (1 - right) * chances[place] / chances[likeliest].sum()
            wrong = event._replace(response=int(options[place]))
            yield chance * reveal, wrong._replace(revealed=True)
            yield chance * (1 - reveal), wrong

    def _after(self, event: Observation, view: InScope, horizon: Horizon) -> float:
        model = self.learner.model
        shared = (
            model,
            model.deck,
            model.recall,
            model.recall.parts,
            model.associations,
            model.associations.layout,
        )
        learner = copy.deepcopy(self.learner, {id(each): each for each in shared})
        learner.update(event)
        then = Chooser(learner, self.setup, self.settings)
        found = then.appraise(view, learner.recall.traces.clock, horizon._replace(cards=horizon.cards - 1))
        return found.knowledge + found.gain[view.teachable].max()
