from jobs.queue import hourly
from students.logs.importing.hiding import delete_abandoned

hourly(delete_abandoned)
