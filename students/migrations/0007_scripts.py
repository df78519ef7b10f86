"""A study's session runs a script, and an event says where in it its card stood."""

import django.db.models.deletion
from django.db import migrations, models

_BATCH = 500
_NOTICE = "Now a short quiz, with no feedback. Some phrases may be new to you: make your best guess."
_EVENT = {
    "block": models.TextField(blank=True, db_default=""),
    "trial": models.TextField(blank=True, db_default=""),
    "round": models.PositiveIntegerField(null=True),
    "exposure": models.PositiveIntegerField(null=True),
    "lag": models.PositiveIntegerField(null=True),
    "practice": models.BooleanField(db_default=False),
    "direction": models.TextField(blank=True, db_default=""),
    "rating": models.TextField(blank=True, db_default=""),
    "particulars": models.JSONField(null=True),
}


def settle(apps, schema_editor):
    """A restore runs all migrations in one transaction, and a table with checks pending cannot be altered."""
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()


def added(name, field):
    """For a column with a default, Django would copy the whole table on SQLite."""
    operation = migrations.AddField("event", name, field)
    if field.null:
        return operation
    column = "boolean NOT NULL DEFAULT false" if isinstance(field, models.BooleanField) else "text NOT NULL DEFAULT ''"
    return migrations.RunSQL(f'ALTER TABLE students_event ADD COLUMN "{name}" {column}', state_operations=[operation])


def _batches(sessions):
    ids = list(sessions.values_list("pk", flat=True))
    for start in range(0, len(ids), _BATCH):
        yield list(sessions.model.objects.filter(pk__in=ids[start : start + _BATCH]))


def fill(apps, schema_editor):
    sessions, scripts = apps.get_model("students", "Session").objects, apps.get_model("students", "SessionScript")
    apps.get_model("students", "Event").objects.update(block=models.F("phase"))
    for batch in _batches(sessions.filter(cohort__kind="study", protocol__has_key="cards")):
        for session in batch:
            session.protocol = {"grading": "strict", **session.protocol}
        sessions.bulk_update(batch, ["protocol"])
    for batch in _batches(sessions.filter(plan__has_key="quiz")):
        for session in batch:
            if (items := session.plan.pop("quiz")) is not None:
                session.is_scripted = True
                scripts.objects.create(session=session, content=_delayed_test(session, items))
        sessions.bulk_update(batch, ["plan", "is_scripted"])


def _delayed_test(session, items):
    block = {"name": "quiz", "role": "test", "trial": "quiz", "notice": _NOTICE, "past": "met", "past_in": "last_block"}
    return {
        "format": 1,
        "visit": session.label,
        "blocks": [block],
        "trials": {"quiz": {"respond": "auto", "closed_vocabulary": session.protocol["closed_vocabulary"]}},
        "past": [["main", "quiz", "quiz", item, "shown"] for item in items],
    }


class Migration(migrations.Migration):
    dependencies = [("students", "0006_target_and_scorings")]

    operations = [
        migrations.RunPython(settle),
        *(added(name, field) for name, field in _EVENT.items()),
        migrations.AddField("session", "is_scripted", models.BooleanField(default=False)),
        migrations.CreateModel(
            "SessionScript",
            [
                (
                    "session",
                    models.OneToOneField(
                        "students.session",
                        django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="stored_script",
                        serialize=False,
                    ),
                ),
                ("content", models.JSONField()),
            ],
        ),
        migrations.RunPython(fill),
        migrations.RunPython(settle),
    ]
