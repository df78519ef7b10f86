"""A session's state names its fields, and no longer repeats the log."""

from django.db import migrations, models

_CARD = ("number", "attempt", "phase", "kind", "item", "options", "policy", "probability", "reason", "context")
_PLAN = ("pool", "seen", "guessable", "quiz", "model")
_BATCH = 500


def _batches(sessions):
    ids = list(sessions.values_list("pk", flat=True))
    for start in range(0, len(ids), _BATCH):
        yield list(sessions.model.objects.filter(pk__in=ids[start : start + _BATCH]))


def rename(apps, schema_editor):
    sessions = apps.get_model("students", "Session").objects
    sessions.exclude(finished_at=None).update(state={"format": 2})
    for batch in _batches(sessions.filter(finished_at=None, state__has_key="card")):
        for session in batch:
            card = session.state["card"]
            session.state = {"format": 2, "card": card and dict(zip(_CARD, card))}
        sessions.bulk_update(batch, ["state"])
    for batch in _batches(sessions.filter(plan__has_any_keys=["words", "returning", "study"])):
        for session in batch:
            session.origin = {"study": session.plan["study"]} if "study" in session.plan else {}
            plan = session.plan | ({"pool": session.plan["words"]} if "words" in session.plan else {})
            session.plan = {name: plan[name] for name in _PLAN if name in plan}
        sessions.bulk_update(batch, ["plan", "origin"])


class Migration(migrations.Migration):
    dependencies = [("students", "0004_policy_failures")]

    operations = [
        migrations.AlterField("event", "kind", models.CharField(max_length=8)),
        migrations.AddField("session", "origin", models.JSONField(default=dict)),
        migrations.RemoveField("session", "quiz_answered"),
        migrations.RemoveField("session", "quiz_correct"),
        migrations.RunPython(rename),
    ]
