from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("studies", "0003_top_ups_and_cancelled_batches")]

    operations = [migrations.AddField("payment", "answers_lost", models.BooleanField(default=False))]
