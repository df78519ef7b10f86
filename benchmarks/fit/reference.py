"""The paper's models written straight from its equations in JAX, to check and to time the kernel against.

It shares the features and the list of steps with the kernel, and none of its algebra: float32, all learners
in one `vmap` over a `scan`, only each prompt's features gathered, and an automatic gradient.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from models_pkt.events import Observations
from models_pkt.features import Features
from models_pkt.paper.scheme import ACQUISITION, MIXTURE, RETENTION, WRONG, GateParameters, Scheme, steps_of


class Padded(NamedTuple):
    """Each (learners, steps, ...)."""

    prompt: Any
    answer: Any
    options: Any
    scored: Any
    updates: Any
    wrong: Any
    context: Any
    previous: Any


def pad(learners: Sequence[Observations], scheme: Scheme, answers: int) -> Padded:
    steps = [[(event, step) for event in history for step in steps_of(event)] for history in learners]
    shape = len(steps), max(map(len, steps))
    padded = Padded(
        prompt=np.zeros(shape, np.int32),
        answer=np.zeros(shape, np.int32),
        options=np.ones((*shape, answers), bool),
        scored=np.zeros(shape, bool),
        updates=np.zeros(shape, bool),
        wrong=np.zeros(shape, bool),
        context=np.zeros((*shape, scheme.input_count), np.float32),
        previous=np.zeros((*shape, scheme.input_count), np.float32),
    )
    for learner, own in enumerate(steps):
        previous = np.zeros(scheme.input_count)
        for time, (event, step) in enumerate(own):
            at = learner, time
            padded.prompt[at], padded.answer[at], padded.scored[at] = event.prompt, step.answer, step.scored
            padded.options[at] = np.isin(np.arange(answers), event.options)
            if step.context is not None:
                padded.updates[at], padded.wrong[at] = True, step.context.outcome == WRONG
                padded.context[at], padded.previous[at] = scheme.inputs(step.context), previous
                previous = padded.context[at]
    return padded


def reference(
    features: Features, learners: Sequence[Observations], scheme: Scheme
) -> Callable[[GateParameters], Any]:
    """A compiled function from parameters to the summed loss and its gradient."""
    prompts, answers = len(features.prompt_cues), len(features.answer_targets)
    touched = [features.of_prompt(prompt) for prompt in range(prompts)]
    gather = np.zeros((prompts, max(map(len, touched))), np.int32)
    fires = np.zeros((prompts, answers, gather.shape[1]), np.float32)
    for prompt, own in enumerate(touched):
        gather[prompt, : len(own)] = own
        for answer in range(answers):
            fires[prompt, answer, : len(own)] = np.isin(own, features.of_pair(prompt, answer))
    gathers, phis = jnp.asarray(gather), jnp.asarray(fires)

    def learner_loss(parameters: GateParameters, history: Padded) -> Any:
        def gate(which: int, context: Any, own: Any) -> Any:
            return jax.nn.sigmoid(parameters.bias[which] + (context @ parameters.weights[which])[own])

        def advance(theta: Any, step: Padded) -> tuple[Any, Any]:
            own, phi = gathers[step.prompt], phis[step.prompt]
            scores = jnp.where(step.options, phi @ theta[own], -1e30)
            log_p = jax.nn.log_softmax(scores)  # equation 1
            expected = jnp.exp(log_p) @ phi
            right = phi[step.answer] if scheme.update == "fg" else phi[step.answer] - expected  # equation 4
            wrong = -right
            if scheme.update in ("rg", "rng"):
                wrong = jax.nn.softmax(scores.at[step.answer].set(-1e30)) @ phi - expected  # equation 6
            if scheme.update == "rng":
                gamma = gate(MIXTURE, step.context, own)
                wrong = gamma * wrong - (1 - gamma) * right
            change = gate(ACQUISITION, step.context, own) * jnp.where(step.wrong, wrong, right)
            beta = jnp.where(step.updates, gate(RETENTION, step.previous, slice(None)), 1)
            theta = (beta * theta).at[own].add(step.updates * change)  # equation 2
            return theta, jnp.where(step.scored, -log_p[step.answer], 0)

        return jax.lax.scan(advance, jnp.zeros(len(features), jnp.float32), history)[1].sum()

    def loss(parameters: GateParameters, histories: Padded) -> Any:
        return jax.vmap(learner_loss, in_axes=(None, 0))(parameters, histories).sum()

    histories = jax.device_put(pad(learners, scheme, answers))
    slope = jax.jit(jax.value_and_grad(loss))
    return lambda parameters: jax.block_until_ready(slope(parameters, histories))
