from django.db import migrations, models


def count_prizes(apps, schema_editor):
    """What a batch no longer lists went to people who withdrew. It may have been a prize, so it counts."""
    for batch in apps.get_model("studies", "PaymentBatch").objects.filter(settles_top_prizes=True):
        batch.prizes = batch.total - sum(each.amount for each in batch.payments.exclude(rule="top"))
        batch.save(update_fields=["prizes"])


class Migration(migrations.Migration):
    dependencies = [("studies", "0002_rehearsals_and_delayed_address")]

    operations = [
        migrations.AddField("payment", "instalment", models.PositiveIntegerField(default=1)),
        migrations.RemoveConstraint("payment", "each_bonus_once"),
        migrations.AddConstraint(
            "payment",
            models.UniqueConstraint(
                fields=("participant", "rule", "instalment"), name="each_instalment_once"
            ),
        ),
        migrations.AddField("paymentbatch", "cancelled_at", models.DateTimeField(null=True)),
        migrations.AddField("paymentbatch", "cancelled_by", models.CharField(blank=True, max_length=200)),
        migrations.AddField(
            "paymentbatch", "prizes", models.DecimalField(decimal_places=2, default=0, max_digits=14)
        ),
        migrations.RunPython(count_prizes, migrations.RunPython.noop),
        migrations.RemoveField("paymentbatch", "settles_top_prizes"),
    ]
