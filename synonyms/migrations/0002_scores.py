"""Scores pass to the students app, table and all."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("synonyms", "0001_initial")]

    operations = [
        migrations.AlterModelTable("Score", "students_score"),
        migrations.SeparateDatabaseAndState(state_operations=[migrations.DeleteModel("Score")]),
    ]
