"""A participant has a counterbalancing cell, and stored studies keep the grading that they had."""

from django.db import migrations, models


def keep_grading(apps, schema_editor):
    for condition in apps.get_model("studies", "Condition").objects.all():
        condition.protocol = {"grading": "strict", **condition.protocol}
        condition.save(update_fields=["protocol"])
    if schema_editor.connection.vendor == "postgresql":  # a table with checks pending cannot be altered
        schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("studies", "0006_conditions_keep_their_model")]

    operations = [
        migrations.RunPython(keep_grading, migrations.RunPython.noop),
        migrations.AddField("participant", "cell", models.PositiveIntegerField(default=0)),
    ]
