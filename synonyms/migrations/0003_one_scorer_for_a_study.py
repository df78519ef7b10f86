from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("synonyms", "0002_scores"), ("students", "0002_scores")]

    operations = [
        migrations.AddField("adoption", "embeddings", models.BooleanField(null=True)),
        migrations.AddField("refit", "embeddings", models.BooleanField(default=False)),
        migrations.AddField("refit", "cohorts", models.ManyToManyField(related_name="+", to="students.cohort")),
    ]
