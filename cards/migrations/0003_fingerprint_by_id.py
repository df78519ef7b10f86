from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("cards", "0002_item_ids")]

    operations = [
        migrations.AddIndex("deckversion", models.Index(fields=["id", "fingerprint"], name="fingerprint_by_id"))
    ]
