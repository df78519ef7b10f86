"""Does the chain from a stated power to a rejection hold? A simulation, through the Results tab's own code.

The design's real interpreter deals the cards. Answers are drawn afresh for each study, with people and items
that differ at random, both in level and in how much the factor within a person helps them.
"""

import argparse
import json
import os
import time
from collections.abc import Sequence
from itertools import islice

import django
import numpy as np

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tutor_site.settings")
django.setup()

from cards.deck import Deck  # noqa: E402
from cards.item import Item  # noqa: E402
from cards.outcomes import Outcome  # noqa: E402
from studies.analysis.estimates import estimate  # noqa: E402
from studies.analysis.measures import AnalysedPerson, scores  # noqa: E402
from studies.analysis.plans import AnalysisPlan  # noqa: E402
from studies.analysis.vocabulary import Vocabulary  # noqa: E402
from studies.power.needs import Aims, needs  # noqa: E402
from studies.power.simulating import crowd_of, pilots  # noqa: E402
from studies.schema import Design  # noqa: E402

CONTRASTS = {
    "between": "new - old",
    "within": "spaced - massed",
    "interaction": "(new - old) * (spaced - massed)",
}
# What is added to the chance of a right answer for one point of each contrast, by condition and level.
SHAPES = {
    "between": {("new", "spaced"): 1, ("new", "massed"): 1},
    "within": {("new", "spaced"): 1, ("old", "spaced"): 1},
    "interaction": {("new", "spaced"): 1},
}
POINTS = {"between": 12, "within": 8, "interaction": 15}
PILOT, DEALT, UNDER_NULL = 400, 40, 20  # people in each condition; the first is the Power tab's most
SEED = 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--assign", choices=("random", "latin"), default="random")
    options = parser.parse_args()

    started, world = time.process_time(), World(options.assign)
    null = [world.rejections(world.study(UNDER_NULL)) for _ in range(options.studies)]
    figures: dict[str, float] = {"studies": options.studies}
    for place, name in enumerate(CONTRASTS):
        pilot = pilots(world.plan, world.study(PILOT, name))[place]
        need = needs([pilot], Aims(difference=POINTS[name]))[0]
        assert need.completed and need.power
        planted = [
            world.rejections(world.study(need.completed, name), [place])[0] for _ in range(options.studies)
        ]
        figures |= {
            f"{name}_false_positives": round(100 * float(np.mean([each[place] for each in null])), 1),
            f"{name}_per_condition": need.completed,
            f"{name}_stated_power": round(100 * need.power, 1),
            f"{name}_rejected": round(100 * float(np.mean(planted)), 1),
        }
    print(json.dumps(figures | {"cpu_seconds": round(time.process_time() - started)}))


class World:
    """Two conditions crossed with two levels, and a test of 24 items."""

    def __init__(self, assign: str) -> None:

        design = Design.parse(
            {
                "format": 2,
                "title": "Simulated",
                "consent": "Simulated",
                "conditions": [{"name": "old"}, {"name": "new"}],
                "within": [{"name": "schedule", "levels": ["spaced", "massed"], "assign": assign}],
                "trials": {"recall": {"respond": "type"}},
                "visits": [
                    {"name": "main", "blocks": [{"name": "final", "role": "test", "trial": "recall"}]}
                ],
                "analysis": {"outcome": "main.final", "contrasts": CONTRASTS},
            }
        )
        deck = Deck(tuple(Item(f"prompt {n}", (f"answer {n}",), id=f"item{n}") for n in range(24)))
        self.plan = AnalysisPlan(design.analysis, Vocabulary(design, {"old": deck, "new": deck}))
        self.rng, self.items = np.random.default_rng(SEED), len(deck.items)
        # For each dealt person, by item: the attempt as wrong and as right, and whether the item is spaced.
        self.dealt = []
        for person in islice(crowd_of(design, design.conditions[0], deck, 1.0), DEALT):
            attempts = sorted(person.attempts, key=lambda each: each.item)
            ends = [(each._replace(outcome=Outcome.WRONG), each) for each in attempts]
            self.dealt.append(
                (ends, np.array([each.facts["column:schedule"] == "spaced" for each in attempts]))
            )

    def study(self, people: int, planted: str = "") -> list[AnalysedPerson]:
        """Every chance stays between 0 and 1, so the true contrast is exactly what was planted."""

        rng, subjects = self.rng, []
        easiness, item_slopes = rng.uniform(-0.12, 0.12, self.items), rng.uniform(-0.03, 0.03, self.items)
        item_slopes -= item_slopes.mean()  # a t test over people speaks of these items
        for condition in ("old", "new"):
            gains = [
                POINTS[planted] / 100 * SHAPES[planted].get((condition, level), 0) if planted else 0
                for level in ("massed", "spaced")
            ]
            for number in range(people):
                ends, spaced = self.dealt[number % DEALT]
                slope = rng.uniform(-0.05, 0.05) + item_slopes
                chance = (
                    0.2
                    + 0.45 * rng.beta(1.5, 2.5)
                    + easiness
                    + np.where(spaced, gains[1] + slope, gains[0] - slope)
                )
                right = (rng.random(self.items) < chance).tolist()
                subjects.append(
                    AnalysedPerson(condition, [end[each] for end, each in zip(ends, right, strict=True)])
                )
        return subjects

    def rejections(self, subjects: list[AnalysedPerson], places: Sequence[int] = (0, 1, 2)) -> list[bool]:

        contrasts = (self.plan.contrasts[place] for place in places)
        return [
            estimate(each, scores(subjects, each.measured, each.portions)).excludes_zero for each in contrasts
        ]


if __name__ == "__main__":
    main()
