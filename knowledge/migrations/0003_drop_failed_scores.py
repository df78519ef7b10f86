"""A failed fit loses its learners' scores. A fit's jobs are reached through the fit."""

from django.db import migrations
from django.db.models import Q


def drop_failed_scores(apps, schema_editor):
    Fit, Job = apps.get_model("tracing", "Fit"), apps.get_model("jobs", "Job")
    for fit in Fit.objects.filter(finished_at=None):
        jobs = Job.objects.filter(Q(pk=fit.job_id) | Q(pk__in=fit.folds.values("job")))
        if failed := jobs.filter(status="failed").first():
            fit.job, fit.rows = failed, 0
            fit.save()
            fit.folds.all().delete()
    Job.objects.filter(task__startswith="tracing.").update(owner=None)


class Migration(migrations.Migration):
    dependencies = [("tracing", "0002_folds_outlive_jobs")]

    operations = [migrations.RunPython(drop_failed_scores, migrations.RunPython.noop)]
