from jobs.queue import LONG, Run, task
from students.erasure import scrubbing


@task(scrubbing.TASK, queue=LONG)
def scrub(run: Run) -> None:
    scrubbing.scrub(run.payload.get("patience", 0))
