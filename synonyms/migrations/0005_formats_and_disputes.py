import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("students", "0006_target_and_scorings"), ("synonyms", "0004_keep_scorers")]

    operations = [
        migrations.AddField("refit", "format", models.PositiveSmallIntegerField(default=1)),
        migrations.AlterField("refit", "format", models.PositiveSmallIntegerField(default=2)),
        migrations.CreateModel(
            name="Dispute",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("event", models.OneToOneField(on_delete=models.CASCADE, related_name="dispute", to="students.event")),
            ],
        ),
    ]
