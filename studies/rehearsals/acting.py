"""One bot's way through every visit, by the functions that the pages call, and with no waiting."""

from datetime import timedelta
from random import Random

from django.utils import timezone

from cards.blocks.scenes import Scene
from cards.steps import Card
from students.models import Session
from students.sessions.answers import submit_answer
from students.sessions.playing import as_it_stands
from students.sessions.timing import Observed, milliseconds
from studies.bots.person import SimulatedPerson, answer_to
from studies.design.sampling import pace
from studies.enrolment import arrival, clock, steps, visits
from studies.enrolment.forms import QuestionsForm
from studies.models import Participant, Study

_SPREAD = 0.3  # of the logarithm of a self-paced card's time; chosen by judgement
_LONG_GONE = timedelta(hours=1)  # far longer than a rehearsal keeps an idle bot's place


class Actor:
    """A bot that has just arrived."""

    def __init__(self, study: Study, name: str, rng: Random) -> None:
        self._record = arrival.arrive(study, arrival.Arrival(name, simulated=True))
        self._rng = rng
        self._person: SimulatedPerson | None = None

    def take_part(self, *, leaves: bool) -> None:
        """One who `leaves` stops within the first visit, or never comes to a later one that is required."""
        steps.give_consent(self._record, agreed=True)
        self._answer_questions()
        if not (session := steps.begin_cards(self._record)):
            return
        rows = visits.attendances(self._record)
        last = self._rng.choice([row for row in rows if row.required]) if leaves else None
        for row in rows:
            if not row.is_first:
                steps.hurry(self._record, row.name, miss=row is last)
                session = None if row is last else steps.begin_visit(self._record, row.name)
            if session:
                self._play(session, until=self._rng.random() if row is last else 1)
            if row is last:
                clock.pass_time(self._record, _LONG_GONE)
                return
            self._answer_questions()

    def _answer_questions(self) -> None:
        """Those that are waiting, if any."""
        record = steps.caught_up(Participant.objects.get(pk=self._record.pk))
        if questions := record.study.design.questions_at(record.stage):
            given = {f"{QuestionsForm.prefix}-{each.name}": answer_to(each, self._rng) for each in questions}
            form = QuestionsForm(questions, given)
            form.full_clean()
            steps.answer_questions(record, record.stage, form.answers)

    def _play(self, session: Session, until: float) -> None:
        """Its answers run ahead of the real clock, and the record is then moved back to end now.

        `until` is the share of a block after which it stops.
        """
        person = self._person = self._person or SimulatedPerson(session.deck, self._rng)
        person.begin_visit(self._gap_before(session))
        while card := session.card:
            scene = as_it_stands(session)[0].scene(card)
            if until < 1 and scene.slot.position > until * scene.slot.total:
                break
            response = person.respond(card, scene, session.active_at)
            own, around = self._seconds(card, scene)
            at = session.active_at + timedelta(seconds=own + around)
            observed = _observed(card, scene, own)._replace(client_at=at)
            session = submit_answer(session, session.step, response, observed, person.rating(card, scene), at)
            person.learn(as_it_stands(session)[1][-1], scene)
        clock.pass_time(self._record, max(session.active_at - timezone.now(), timedelta()))

    def _gap_before(self, session: Session) -> timedelta:
        before = Session.objects.filter(learner=session.learner_id, pk__lt=session.pk).order_by("pk").last()
        return session.started_at - before.active_at if before else timedelta()

    def _seconds(self, card: Card, scene: Scene) -> tuple[float, float]:
        (own, around), limit = pace(card, scene), scene.seconds(card.kind)
        if own != limit:
            own *= self._rng.lognormvariate(0, _SPREAD)
        return min(own, limit or own), around


def _observed(card: Card, scene: Scene, seconds: float) -> Observed:
    """As a faultless browser would, so that an analysis can be tried on these columns too."""
    steps_ms = [milliseconds(step.seconds) for step in scene.trial.steps] if scene.trial else []
    return Observed(
        client_ms=milliseconds(seconds),
        steps_ms=steps_ms or None,
        timed_out=card.kind.has_deadline and seconds == scene.seconds(card.kind),
        pasted=False,
        tabbed_away=False,
        interrupted=False,
    )
