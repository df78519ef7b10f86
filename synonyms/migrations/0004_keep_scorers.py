"""Each study keeps the scorer that it had, and each refit names the cohorts that it learned from."""

from django.db import migrations, models


def keep_scorers(apps, schema_editor):
    Adoption, Refit = apps.get_model("synonyms", "Adoption"), apps.get_model("synonyms", "Refit")
    Cohort, Score = apps.get_model("students", "Cohort"), apps.get_model("students", "Score")
    for refit in Refit.objects.exclude(version="").iterator(chunk_size=1):
        refit.embeddings = b"full.npy" in bytes(refit.content)  # a zip holds its names unpacked
        refit.save(update_fields=["embeddings"])
        if refit.use_corrections and refit.owner_id:
            seen = models.Q(corrected_by=refit.owner_id) | models.Q(event__session__cohort__members=refit.owner_id)
            used = Score.objects.filter(seen, model="staff", created_at__lte=refit.created_at)
            refit.cohorts.set(Cohort.objects.filter(pk__in=used.values("event__session__cohort")))

    for study in Cohort.objects.filter(kind="study"):
        scores = Score.objects.filter(event__session__cohort=study, event__session__preview=False)
        if latest := scores.exclude(model="staff").order_by("pk").last():
            last_used = Refit.objects.filter(version=latest.model.removesuffix("-offline")).first()
            adoption, _ = Adoption.objects.get_or_create(cohort=study, defaults={"refit": last_used})
            can_embed = adoption.refit is None or adoption.refit.embeddings
            adoption.embeddings = can_embed and not latest.model.endswith("-offline")
            adoption.save()


class Migration(migrations.Migration):
    dependencies = [("synonyms", "0003_one_scorer_for_a_study")]

    operations = [migrations.RunPython(keep_scorers, migrations.RunPython.noop)]
