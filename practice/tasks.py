from jobs.queue import LONG, hourly, task
from practice.imports.job import TASK, run_import, tidy_imports

task(TASK, queue=LONG)(run_import)
hourly(tidy_imports)
