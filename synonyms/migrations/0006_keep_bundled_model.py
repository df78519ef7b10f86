"""The bundled model changes. Studies that the earlier one scores keep it, as a stored model of their own."""

import importlib.resources

from django.db import migrations


def keep_bundled_model(apps, schema_editor):
    Adoption, Refit = apps.get_model("synonyms", "Adoption"), apps.get_model("synonyms", "Refit")
    fixed = Adoption.objects.filter(refit=None, embeddings__isnull=False)
    if fixed.exists():
        earlier = Refit.objects.create(
            title="The earlier bundled model",
            version="melil-2f3a4182",
            content=(importlib.resources.files("scoring.first") / "model.npz").read_bytes(),
            embeddings=True,
            use_corrections=False,
            format=1,
            comparison={"labels": 0, "summary": "It came with an earlier release, and is kept for the studies that began with it."},
        )
        fixed.update(refit=earlier)


class Migration(migrations.Migration):
    dependencies = [("synonyms", "0005_formats_and_disputes")]

    operations = [migrations.RunPython(keep_bundled_model, migrations.RunPython.noop)]
