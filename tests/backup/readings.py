"""What must read the same in a stored site after any upgrade."""

from knowledge.fits import load_model
from knowledge.observations import log_of
from students.models import Event


def logged():
    columns = ("session__learner__label", "card", "attempt", "kind", "prompt", "response", "correct")
    return [list(row) for row in Event.objects.order_by("pk").values_list(*columns)]


def chances(fit):
    """Of typing each answer, for the first of the learners that it was fitted on."""
    learner = load_model(fit.pk).start()
    for event in log_of(fit).learners[0]:
        learner.update(event)
    return [learner.chance_right(item.prompt) for item in log_of(fit).deck.items]
