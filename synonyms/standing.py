"""What staff are told about the scorer of a cohort. Nothing here imports the scorer."""

from typing import NamedTuple

from scoring import embeddings
from scoring.errors import ScoringError
from students.models import STAFF, Cohort, Score
from synonyms.adoption import choice_for
from synonyms.models import Refit


class ScorerStanding(NamedTuple):
    """How a cohort, or the site's default, is scored now.

    refit: None for the bundled model.
    fixed: a study's first response has fixed its scorer.
    embeddings: the scorer uses the language model.
    at_hand: this server has the language model.
    obstacle: why a download would not help, or "".
    mixed: a study's current scores are by several scorers, as they are during a rescoring.
    language_model: the one that this scorer was fitted with.
    """

    refit: Refit | None
    fixed: bool
    embeddings: bool
    at_hand: bool
    obstacle: str
    mixed: bool
    language_model: embeddings.HubModel

    @property
    def stalled(self) -> bool:
        return self.embeddings and not self.at_hand

    @property
    def could_embed(self) -> bool:
        return self.at_hand and not self.embeddings and (self.refit is None or self.refit.embeddings)


def standing_of(cohort: Cohort | None) -> ScorerStanding:
    choice = choice_for(cohort.pk if cohort else None)
    refit = Refit.objects.defer("content", "uploaded").filter(pk=choice.refit or 0).first()
    model = embeddings.BY_FORMAT[refit.format if refit else embeddings.FORMAT]
    try:
        at_hand, obstacle = bool(embeddings.find_files(model)), embeddings.obstacle(model)
    except ScoringError:
        at_hand, obstacle = False, f"the folder that {embeddings.SETTING} names does not hold it"
    fixed = choice.embeddings is not None
    used = bool(choice.embeddings) if fixed else at_hand and (refit is None or refit.embeddings)
    scores = Score.objects.filter(current=True, event__session__cohort=cohort, event__session__preview=False)
    mixed = fixed and scores.exclude(model=STAFF).values("model").distinct().count() > 1
    return ScorerStanding(refit, fixed, used, at_hand, obstacle, mixed, model)
