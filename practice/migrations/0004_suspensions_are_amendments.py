from django.db import migrations

_SAME = ("learner_id", "deck_id", "direction", "item")


def to_amendments(apps, schema_editor):
    Amendment = apps.get_model("students", "Amendment")
    rows = list(apps.get_model("practice", "Suspension").objects.order_by("pk").values(*_SAME, "brought_back"))
    ended = [row.pop("brought_back") for row in rows]
    made = Amendment.objects.bulk_create(Amendment(kind="suspended", text="anki", **row) for row in rows)
    Amendment.objects.bulk_create(
        Amendment(kind="undone", undoes=each, **row)
        for row, each, is_ended in zip(rows, made, ended, strict=True)
        if is_ended
    )
    _settle(schema_editor)


def to_suspensions(apps, schema_editor):
    Suspension = apps.get_model("practice", "Suspension")
    suspended = apps.get_model("students", "Amendment").objects.filter(kind="suspended")
    latest_first = suspended.exclude(undone_by__text="anki").order_by("-pk").values(*_SAME, "undone_by")
    Suspension.objects.bulk_create(
        (Suspension(brought_back=row.pop("undone_by") is not None, **row) for row in latest_first),
        ignore_conflicts=True,
    )
    suspended.delete()
    _settle(schema_editor)


def _settle(schema_editor):
    """Postgres alters no table that has checks pending."""
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("practice", "0003_several_decks"), ("students", "0011_undo")]

    operations = [migrations.RunPython(to_amendments, to_suspensions), migrations.DeleteModel("Suspension")]
