"""The simulator's calibration, then the planner's simulated gain: python3 dev.py bench planner

The learners are split in two at random. The judges are fitted on the first half and the planner's model on
the second. Every quiz score here but `quiz_real` is simulated.
"""

import argparse
import json
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import django
import numpy as np

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tutor_site.settings")
django.setup()

from benchmarks.fit import data  # noqa: E402
from benchmarks.planner.calibration import doubles  # noqa: E402
from benchmarks.planner.ceiling import ceiling  # noqa: E402
from benchmarks.planner.contest import cards_to_reach, mix_of, play, standings  # noqa: E402
from benchmarks.planner.timing import choice_times  # noqa: E402
from cards import policies  # noqa: E402
from cards.bundled import bundled_deck  # noqa: E402
from cards.protocol import PAPER, Protocol  # noqa: E402
from knowledge.planning.policy import Planner  # noqa: E402
from models_pkt.events import Observations, histories  # noqa: E402
from models_pkt.fitting import fit_histories  # noqa: E402
from models_pkt.lexicon import Lexicon  # noqa: E402
from models_pkt.model import Model  # noqa: E402
from models_pkt.personal import PersonalModel  # noqa: E402
from models_pkt.simulation import profile_of  # noqa: E402
from models_pkt.simulation.figure import side_by_side  # noqa: E402

DECK = bundled_deck("verbs")
SPLIT_SEED = 0
COPIES = 10  # simulated learners for each real one
SHORTER_SESSIONS = (14, 21, 28)
HELD_OUT_PLANNER = "held-out planner"
QUICK = ("calibration", "policies", "choice_ms")
USUAL = (*QUICK, "policies_by_associations", "policies_by_lstm", "to_match_paper")
PARTS = (*USUAL, "ceiling")

Halves = list[list[Observations]]


def note(step: str, found: object = "") -> None:
    print(step, json.dumps(found) if found else "", file=sys.stderr, flush=True)


def halves_of(learners: list[Observations]) -> Halves:
    order = np.random.default_rng(SPLIT_SEED).permutation(len(learners))
    return [[learners[index] for index in half] for half in np.array_split(order, 2)]


def calibration(halves: Halves, models: dict[str, list[Model]], plot: Path | None) -> dict[str, Any]:
    """Each half is imitated by the model fitted on the other, so that everyone is held out."""
    found: dict[str, Any] = {}
    profiles = {}
    for name, fitted in models.items():
        first, second = (
            list(doubles(model, DECK, half, COPIES)) for model, half in zip(fitted[::-1], halves, strict=True)
        )
        profiles[name] = profile_of(first + second)
        if name == "personal":
            found |= {"judge_on_second_half": profile_of(second), "other_on_first_half": profile_of(first)}
    real = profile_of(halves[0] + halves[1])
    if plot:
        side_by_side(real, {f"Simulated by {name}": own for name, own in profiles.items()}).savefig(
            plot, dpi=110
        )
    found |= {
        "real": real,
        "first_half": profile_of(halves[0]),
        "second_half": profile_of(halves[1]),
    } | profiles
    return {
        name: {key: round(value, 3) for key, value in own.summary().items()} for name, own in found.items()
    }


def contest(judge: Model, learners: int, rivals: bool = True) -> dict[str, Any]:
    crowds = {"paper": play(judge, DECK, PAPER, learners)}
    mix = mix_of(crowds["paper"])
    protocols = {"planner": Protocol(policy=HELD_OUT_PLANNER, kind_mix=mix)}
    if rivals:
        protocols |= {
            "random": Protocol(policy="random", kind_mix=mix),
            "examples": Protocol(policy="examples"),
            "free_choice": Protocol(policy=HELD_OUT_PLANNER, policy_settings={"free_choice": True}),
        }
    crowds |= {name: play(judge, DECK, protocol, learners) for name, protocol in protocols.items()}
    return standings(crowds, control="paper")


def to_match_paper(judge: Model, learners: int) -> dict[str, Any]:
    crowd = play(judge, DECK, PAPER, learners)
    score, planner = (
        np.mean([each.score for each in crowd]),
        Protocol(policy=HELD_OUT_PLANNER, kind_mix=mix_of(crowd)),
    )
    return cards_to_reach(float(score), judge, DECK, planner, SHORTER_SESSIONS, learners)


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="dev.py bench planner")
    parser.add_argument("--learners", type=int, default=400, help="simulated under each policy")
    parser.add_argument(
        "--quick", action="store_true", help="leave out the other models and shorter sessions"
    )
    parser.add_argument("--ceiling", action="store_true", help="add a slow search that knows each learner")
    parser.add_argument("--only", nargs="+", choices=PARTS, help="these parts alone")
    parser.add_argument("--plot", type=Path, help="where to draw real and simulated learners side by side")
    parser.add_argument("--log", type=Path, default=data.REAL_LOG, help="the paper's logs")
    return parser.parse_args()


def main() -> None:
    options, lexicon = read_options(), Lexicon.of(DECK)
    halves, learners = (
        halves_of(list(histories(lexicon, data.real_attempts(options.log)).values())),
        options.learners,
    )

    @cache
    def fitted(name: str) -> list[Any]:
        note("Fitting", name)
        return [fit_histories(lexicon, half, name) for half in halves]

    class HeldOutPlanner(Planner):
        def model(self) -> PersonalModel:
            return fitted("personal")[1]

    policies.register(HELD_OUT_PLANNER, HeldOutPlanner)
    judge, names = fitted("personal")[0], ["personal"] if options.quick else ["personal", "lstm", "rng+vm"]
    timeless = PersonalModel(judge.recall, judge.associations, None)
    parts: dict[str, Callable[[], Any]] = {
        "calibration": lambda: calibration(halves, {name: fitted(name) for name in names}, options.plot),
        "policies": lambda: contest(judge, learners),
        "choice_ms": lambda: {
            "verbs": choice_times(DECK),
            "2000_items": choice_times(data.invented_deck(2000)),
        },
        "policies_by_associations": lambda: contest(timeless, learners, rivals=False),
        "policies_by_lstm": lambda: contest(fitted("lstm")[0], learners // 2, rivals=False),
        "to_match_paper": lambda: to_match_paper(judge, learners // 2),
        "ceiling": lambda: ceiling(judge, DECK, HELD_OUT_PLANNER, learners // 4),
    }
    found = {}
    for part in options.only or [*(QUICK if options.quick else USUAL), *["ceiling"] * options.ceiling]:
        found[part] = parts[part]()
        note(part, found[part])
    if calibrated := found.get("calibration"):
        found |= {
            "quiz_simulated": calibrated["personal"]["quiz_mean"],
            "quiz_real": calibrated["real"]["quiz_mean"],
        }
    if "policies" in found:
        found["gain"] = found["policies"]["planner"]["gain"][0]
    print(json.dumps(found))


if __name__ == "__main__":
    main()
