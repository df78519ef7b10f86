import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import practice.codes


def give_each_class_a_code(apps, schema_editor):
    classrooms = apps.get_model("practice", "Classroom").objects
    for pk in list(classrooms.values_list("pk", flat=True)):
        classrooms.filter(pk=pk).update(short_code=practice.codes.new_class_code())
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()  # it alters no table that has checks pending


class Migration(migrations.Migration):
    dependencies = [
        ("practice", "0004_suspensions_are_amendments"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField("classroom", "is_open", models.BooleanField(default=True)),
        # Nothing stored so far proves which link made an account, so no earlier seat gets the right.
        migrations.AddField("membership", "may_reset_password", models.BooleanField(default=False)),
        migrations.AddField("classroom", "short_code", models.CharField(max_length=9, null=True)),
        migrations.RunPython(give_each_class_a_code, migrations.RunPython.noop),
        migrations.AlterField(
            "classroom",
            "short_code",
            models.CharField(default=practice.codes.new_class_code, max_length=9, unique=True),
        ),
        migrations.CreateModel(
            name="PasswordCode",
            fields=[
                (
                    "id",
                    models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID"),
                ),
                ("made_at", models.DateTimeField()),
                ("used_at", models.DateTimeField(null=True)),
                ("digest", models.CharField(db_index=True, max_length=64)),
                ("stamp", models.CharField(max_length=64)),
                (
                    "made_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="password_codes",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
    ]
