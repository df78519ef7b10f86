"""A table of each person's visits takes over from the columns of the delayed test."""

from datetime import timedelta

from django.db import migrations, models


def list_visits(apps, schema_editor):
    attendance = apps.get_model("studies", "Attendance")
    for study in apps.get_model("studies", "Study").objects.all():
        test = {"after_days": 0, "window_days": 7} | study.document.get("delayed_test", {})
        placed = study.participants.exclude(assigned_at=None).select_related("delayed_session")
        rows = []
        for person in placed.defer("delayed_session__state"):
            ended = person.ended_at if person.status == "completed" else None
            first = {"session_id": person.session_id, "opens_at": person.assigned_at, "finished_at": ended}
            rows.append(attendance(participant=person, number=1, name="main", required=True, **first))
            if test["after_days"]:
                second = _delayed_test(person, ended, test)
                rows.append(
                    attendance(participant=person, number=2, name="delayed", required=False, **second)
                )
        attendance.objects.bulk_create(rows, batch_size=500)
    apps.get_model("studies", "Payment").objects.filter(rule="delayed").update(rule="visits")
    if schema_editor.connection.vendor == "postgresql":  # a table with checks pending cannot be altered
        schema_editor.connection.check_constraints()


def _delayed_test(person, ended, test):
    # A restore may have carried over someone who was paid, without the session whose quiz this repeats.
    opens = ended + timedelta(days=test["after_days"]) if ended and person.session_id else None
    return {
        "session_id": person.delayed_session_id,
        "token": person.delayed_token,
        "assignment_id": person.delayed_assignment_id,
        "opens_at": opens,
        "closes_at": opens + timedelta(days=test["window_days"]) if opens and test["window_days"] else None,
        "finished_at": person.delayed_session and person.delayed_session.finished_at,
    }


class Migration(migrations.Migration):
    dependencies = [("studies", "0007_cells_and_strict_grading"), ("students", "0007_scripts")]

    operations = [
        migrations.CreateModel(
            "Attendance",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("name", models.CharField(max_length=50)),
                ("required", models.BooleanField()),
                ("token", models.CharField(max_length=64, null=True, unique=True)),
                ("assignment_id", models.CharField(blank=True, max_length=200)),
                ("opens_at", models.DateTimeField(null=True)),
                ("closes_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                ("stopped", models.BooleanField(default=False)),
                (
                    "participant",
                    models.ForeignKey(
                        "studies.participant", models.CASCADE, related_name="attendances", db_index=False
                    ),
                ),
                (
                    "session",
                    models.OneToOneField(
                        "students.session", models.SET_NULL, null=True, related_name="attendance"
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
                "constraints": [
                    models.UniqueConstraint(fields=("participant", "number"), name="each_visit_once")
                ],
            },
        ),
        migrations.RunPython(list_visits, migrations.RunPython.noop),
        migrations.RemoveField("participant", "delayed_session"),
        migrations.RemoveField("participant", "delayed_token"),
        migrations.RemoveField("participant", "delayed_assignment_id"),
        migrations.AddField("participant", "held_until", models.DateTimeField(null=True)),
        migrations.AlterField(
            "participant",
            "status",
            models.CharField(
                choices=[
                    ("arrived", "Arrived"),
                    ("active", "In progress"),
                    ("abandoned", "Abandoned"),
                    ("completed", "Completed"),
                    ("no_consent", "Did not consent"),
                    ("screened_out", "Screened out"),
                    ("failed_attention", "Failed attention checks"),
                    ("ineligible", "Took an earlier study"),
                    ("full", "Found the study full"),
                    ("missed_visit", "Missed a required visit"),
                    ("stopped", "Did not meet a criterion"),
                ],
                default="arrived",
                max_length=20,
            ),
        ),
        migrations.AlterField(
            "payment",
            "rule",
            models.CharField(
                choices=[
                    ("correct", "Correct answers"),
                    ("top", "Top quiz score"),
                    ("visits", "Finished visits"),
                ],
                max_length=10,
            ),
        ),
    ]
