"""Fitting: the mode of the posterior under Gaussian priors, by L-BFGS."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import OptimizeResult, minimize

from models_pkt.associations.batch import ResponseBatch, batch_of
from models_pkt.associations.layout import layout_of
from models_pkt.associations.model import AssociationModel
from models_pkt.associations.objective import loss_and_gradient
from models_pkt.associations.parameters import PARTS, TYPES, AssociationParameters
from models_pkt.events import EX, KINDS, Observations
from models_pkt.fitting import hold_out
from models_pkt.lexicon import Lexicon
from models_pkt.model import Epoch, Progress
from models_pkt.numeric import softmax

# The priors' standard deviations at a penalty of 1: gates, context, loadings, shares, starting state.
# The types' shares are held still and counted afterwards: fitted with the rest, they overfit.
SPREADS = (0.12, 0.2, 0.15, 0, 0.15)
PENALTIES = (2.0, 1.0, 0.5)  # twice and half the penalty that SPREADS is stated at
# A larger log is fitted in portions of this many rows, whose parameters are averaged. It bounds memory.
PORTION = 12_000  # chosen by judgement
_FIRST_STEPS, _LATER_STEPS, _FINAL_STEPS = 40, 20, 50  # of L-BFGS; chosen by judgement
# So few learners cannot choose a penalty.
_FEWEST_TO_TUNE = 10  # chosen by judgement


class Prior(NamedTuple):
    """Independent Gaussians on the parameters: their `centre`, and a deviation for each part in `spreads`."""

    centre: AssociationParameters
    spreads: Sequence[float | np.ndarray] = SPREADS

    def at(self, z: np.ndarray) -> AssociationParameters:
        """The parameters that lie `z` standard deviations from the centre."""
        pieces = np.split(z.astype(np.float32), np.cumsum([part.size for part in self.centre])[:-1])
        parts = zip(self.centre, self.spreads, pieces, strict=True)
        return AssociationParameters(
            *(mean + spread * piece.reshape(mean.shape) for mean, spread, piece in parts)
        )


def neutral_prior(deck: Lexicon) -> Prior:
    centre = AssociationParameters.zeros(layout_of(deck).hunch_count)
    centre.loadings[0, :PARTS] = 0.1  # or all types would be alike, and stay so
    return Prior(centre)


def search(
    deck: Lexicon,
    learners: Sequence[Observations],
    prior: Prior,
    random: np.random.Generator,
    progress: Progress,
) -> AssociationModel:
    """Choose the penalty on held-out learners, then fit everyone."""
    layout, portions = layout_of(deck), list(_portions(learners, random))
    z, penalty = np.zeros(sum(part.size for part in prior.centre)), 1.0
    curve: list[Epoch] = []
    if len(portions[0]) >= _FEWEST_TO_TUNE:
        train, held_out = (batch_of(layout, group) for group in hold_out(portions[0], random))
        penalty, z, curve = _tune(train, held_out, prior, z, progress)
        del train, held_out

    total, members = np.zeros_like(z), TYPES * softmax(prior.centre.shares.astype(float))
    for done, portion in enumerate(portions):
        progress(0.5 + 0.5 * done / len(portions), "Fitting all learners")
        batch, steps = batch_of(layout, portion), _LATER_STEPS if done else _FINAL_STEPS
        z = _mode(batch, prior, penalty, total / done if done else z, steps)
        total += z
        members += _members(prior.at(z), batch)
        del batch  # before the next one is built
    parameters = prior.at(total / len(portions))._replace(
        shares=np.log(members / members.mean(), dtype=np.float32)
    )
    model = AssociationModel(deck, parameters, _outside_shares(learners), penalty)
    model.curve = curve
    return model


def _tune(
    train: ResponseBatch, held_out: ResponseBatch, prior: Prior, z: np.ndarray, progress: Progress
) -> tuple[float, np.ndarray, list[Epoch]]:
    """The best penalty, its mode, and the learning curve that led there. Trials start where one ended."""
    curve: list[Epoch] = []
    trials = []

    def note(z: np.ndarray, loss: float) -> None:
        unseen = loss_and_gradient(prior.at(z), held_out)[0]
        curve.append(Epoch(loss / train.responses, unseen / held_out.responses))

    note(z, loss_and_gradient(prior.at(z), train)[0])
    for done, penalty in enumerate(PENALTIES):
        progress(0.5 * done / len(PENALTIES), f"Trying a penalty of {penalty:g}")
        z = _mode(train, prior, penalty, z, _LATER_STEPS if done else _FIRST_STEPS, note)
        trials.append((penalty, z, curve.copy()))
    return min(trials, key=lambda trial: trial[2][-1].held_out or 0)


def _portions(learners: Sequence[Observations], random: np.random.Generator) -> Iterator[list[Observations]]:
    """Random ones of about equal size. A history longer than a portion counts as several learners."""
    pieces = [each[start : start + PORTION] for each in learners for start in range(0, len(each), PORTION)]
    pieces = [piece for piece in pieces if any(event.kind != EX for event in piece)]
    order = random.permutation(len(pieces))
    ends = np.cumsum([len(pieces[index]) for index in order])
    portion = (ends - 1) * -(-ends[-1] // PORTION) // ends[-1]
    for indices in np.split(order, np.flatnonzero(np.diff(portion)) + 1):
        yield [pieces[index] for index in indices]


def _mode(
    batch: ResponseBatch,
    prior: Prior,
    penalty: float,
    start: np.ndarray,
    steps: int,
    on_step: Callable[[np.ndarray, float], None] = lambda z, loss: None,
) -> np.ndarray:
    def objective(z: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = loss_and_gradient(prior.at(z), batch)
        slopes = [(spread * part).ravel() for spread, part in zip(prior.spreads, gradient, strict=True)]
        return loss + penalty * (z @ z) / 2, penalty * z + np.concatenate(slopes)

    def stepped(intermediate_result: OptimizeResult) -> None:  # SciPy goes by this name
        z = intermediate_result.x
        on_step(z, float(intermediate_result.fun - penalty * (z @ z) / 2))

    return minimize(
        objective, start, jac=True, method="L-BFGS-B", callback=stepped, options={"maxiter": steps}
    ).x


def _members(parameters: AssociationParameters, batch: ResponseBatch) -> np.ndarray:
    """How many of these learners are of each type, which the gradient in the shares gives away."""
    expected = batch.learners * softmax(parameters.shares.astype(float))
    return expected - loss_and_gradient(parameters, batch)[1].shares


def _outside_shares(learners: Sequence[Observations]) -> np.ndarray:
    errors, outside = np.ones(len(KINDS)), np.zeros(len(KINDS))
    for history in learners:
        for event in history:
            if event.kind != EX and not event.correct:
                errors[event.kind] += 1
                outside[event.kind] += event.response < 0
    return outside / errors
