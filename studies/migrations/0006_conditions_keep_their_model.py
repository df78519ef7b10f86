from django.db import migrations, models


def pin_models(apps, schema_editor):
    """An opened study goes on with the first release of the shipped parameters, or the fit that it names."""
    for condition in apps.get_model("studies", "Condition").objects.select_related("study"):
        plans = condition.protocol.get("policy") == "planner"
        if plans and (fit := condition.protocol.get("policy_settings", {}).get("fit")):
            condition.model = f"fit-{int(float(fit))}"
        else:
            condition.model = "shipped-2" if condition.study.status == "draft" else "shipped-1"
        condition.save(update_fields=["model"])


class Migration(migrations.Migration):
    dependencies = [("studies", "0005_payments_whose_answers_are_lost")]

    operations = [
        migrations.AddField("condition", "model", models.CharField(default="", max_length=40), False),
        migrations.RunPython(pin_models, migrations.RunPython.noop),
    ]
