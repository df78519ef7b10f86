import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


def list_each_deck(apps, editor):
    classrooms = apps.get_model("practice", "Classroom").objects.using(editor.connection.alias)
    listed = apps.get_model("practice", "ClassDeck").objects.using(editor.connection.alias)
    for pk, deck, opened in classrooms.order_by("pk").values_list("pk", "deck", "cohort__created_at"):
        listed.create(classroom_id=pk, deck_id=deck, added_at=opened)
    editor.connection.check_constraints()  # Postgres alters no table that has checks pending


def keep_the_first_deck(apps, editor):
    """Sittings on the others become private."""
    alias = editor.connection.alias
    sessions = apps.get_model("students", "Session").objects.using(alias)
    for classroom in apps.get_model("practice", "Classroom").objects.using(alias):
        classroom.deck_id = classroom.class_decks.earliest("pk").deck_id
        classroom.save(update_fields=["deck"])
        held = sessions.filter(cohort=classroom.cohort_id)
        held.exclude(deck_version__deck=classroom.deck_id).update(cohort=None)
    editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("practice", "0002_suspensions")]

    operations = [
        migrations.CreateModel(
            name="ClassDeck",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("added_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("classroom", models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="class_decks", to="practice.classroom")),
                ("deck", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="class_decks", to="cards.storeddeck")),
            ],
            options={
                "ordering": ["pk"],
                "constraints": [models.UniqueConstraint(fields=("classroom", "deck"), name="a_deck_once_per_class")],
            },
        ),
        # Nullable first, so that going backwards can add the column before it is filled.
        migrations.AlterField(
            model_name="classroom",
            name="deck",
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name="classrooms", to="cards.storeddeck"),
        ),
        migrations.RunPython(list_each_deck, keep_the_first_deck),
        migrations.RemoveField(model_name="classroom", name="deck"),
        migrations.AddField(
            model_name="classroom",
            name="decks",
            field=models.ManyToManyField(related_name="classrooms", through="practice.ClassDeck", to="cards.storeddeck"),
        ),
    ]
