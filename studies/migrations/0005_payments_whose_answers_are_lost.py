from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("studies", "0004_key_fingerprint")]

    operations = [migrations.AddField("payment", "answers_lost", models.BooleanField(default=False))]
