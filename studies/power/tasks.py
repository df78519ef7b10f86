from cards.errors import InputError
from jobs.queue import LONG, Run, task
from studies.models import Study
from studies.power.simulating import Pilot, Simulated, fingerprint, simulate_study

NAME = "power.simulate"


@task(NAME, queue=LONG)
def simulate(run: Run) -> tuple[list[Simulated], list[Pilot]]:
    study = Study.objects.filter(pk=run.payload["study"]).first()
    if study is None or fingerprint(study) != run.payload["conditions"]:
        raise InputError("The design has changed since this simulation was asked for.")
    return simulate_study(study, run.report)
