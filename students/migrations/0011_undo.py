import django.db.models.deletion
from django.db import migrations, models
from django.db.models import OuterRef, Subquery

CASCADE = django.db.models.deletion.CASCADE


def name_courses(apps, schema_editor):
    own = apps.get_model("students", "Session").objects.filter(pk=OuterRef("session"))
    apps.get_model("students", "Amendment").objects.update(
        learner=Subquery(own.values("learner")),
        deck=Subquery(own.values("deck_version__deck")),
        direction=Subquery(own.values("direction")),
    )
    _settle(schema_editor)


def drop_those_with_no_session(apps, schema_editor):
    apps.get_model("students", "Amendment").objects.filter(session=None).delete()
    _settle(schema_editor)


def _settle(schema_editor):
    """Postgres alters no table that has checks pending."""
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()


def _learner(**options):
    return models.ForeignKey("students.learner", CASCADE, related_name="amendments", **options)


def _deck(**options):
    return models.ForeignKey("cards.storeddeck", CASCADE, related_name="+", **options)


class Migration(migrations.Migration):
    dependencies = [("cards", "0004_media"), ("students", "0010_learners_days")]

    operations = [
        migrations.AddField("session", "spent_steps", models.PositiveIntegerField(db_default=0, default=0)),
        migrations.AddField("session", "card_offset", models.IntegerField(db_default=0, default=0)),
        migrations.AddField(
            "session", "continues", models.ForeignKey("students.session", CASCADE, null=True, related_name="+")
        ),
        migrations.AddField("amendment", "step", models.PositiveIntegerField(null=True)),
        migrations.AddField("amendment", "card", models.JSONField(null=True)),
        migrations.AddField(
            "amendment", "direction", models.CharField(default="", max_length=12), preserve_default=False
        ),
        migrations.AddField("amendment", "learner", _learner(null=True)),
        migrations.AddField("amendment", "deck", _deck(null=True)),
        migrations.AlterField(
            "amendment",
            "session",
            models.ForeignKey("students.session", CASCADE, null=True, related_name="amendments"),
        ),
        migrations.RunPython(name_courses, drop_those_with_no_session),
        migrations.AlterField("amendment", "learner", _learner()),
        migrations.AlterField("amendment", "deck", _deck()),
    ]
