from django.contrib.auth.models import User
from django.db import transaction

from cards.errors import InputError
from jobs.models import Job
from jobs.queue import LONG, Run, enqueue, task
from studies.enrolment import places
from studies.models import Study
from studies.rehearsals import crowds

NAME = "rehearsals.play"


@task(NAME, queue=LONG)
def play(run: Run) -> None:
    # By its link's code, since a deleted study's id may be given to another.
    study, crowd = Study.objects.filter(code=run.payload["study"]), crowds.Crowd(**run.payload["crowd"])
    try:
        for done in crowds.play(study.get(), crowd):
            run.report(done / crowd.bots, f"{done:,} of {crowd.bots:,} bots")
    except Exception:
        if study.exists():  # deleting a rehearsal is a way to stop it
            raise


@transaction.atomic
def send(study: Study, crowd: crowds.Crowd, user: User) -> None:
    crowds.check_open(Study.lock(study.pk))
    if (job := latest_job(study)) and job.is_pending:
        raise InputError("Bots are playing already. Wait for them to finish.")
    if not places.draw_condition(study):
        raise InputError("Every place is taken. Add places before you send more bots.")
    enqueue(NAME, {"study": study.code, "crowd": crowd._asdict()}, owner=user)


def latest_job(study: Study) -> Job | None:
    return Job.objects.filter(task=NAME, payload__study=study.code).order_by("pk").last()
