from django.db import migrations, models

from cards.content import from_content

_MOST_ROWS = 400  # in one statement; an old SQLite takes 999 values

_BACKFILL = """
    UPDATE students_event SET item = item_ids.item FROM item_ids
    WHERE item_ids.prompt = students_event.prompt AND students_event.session_id IN (
        SELECT id FROM students_session WHERE deck_version_id = %s AND direction = %s
    )
"""


def backfill(apps, schema_editor):
    """The database joins the events to one deck at a time, so none of them passes through Python."""
    versions = apps.get_model("cards", "DeckVersion").objects
    used = apps.get_model("students", "Session").objects.values_list("deck_version", "direction").distinct()
    on_postgres = schema_editor.connection.vendor == "postgresql"
    with schema_editor.connection.cursor() as cursor:
        cursor.execute("CREATE TEMPORARY TABLE item_ids (prompt text, item text)")
        # Postgres's usual index refuses a long prompt.
        cursor.execute(f"CREATE INDEX item_ids_prompt ON item_ids {'USING hash' * on_postgres} (prompt)")
        for pk, direction in list(used):
            deck_id, number, chain = versions.values_list("deck", "number", "chain").get(pk=pk)
            needed = versions.filter(deck=deck_id, number__range=(number - chain + 1, number))
            deck = from_content(*needed.order_by("number").values_list("content", flat=True))
            items = deck.facing(direction).items
            cursor.execute("TRUNCATE item_ids" if on_postgres else "DELETE FROM item_ids")
            for start in range(0, len(items), _MOST_ROWS):
                batch = items[start : start + _MOST_ROWS]
                cursor.execute(
                    f"INSERT INTO item_ids VALUES {', '.join(['(%s, %s)'] * len(batch))}",
                    [value for item in batch for value in (item.prompt, item.id)],
                )
            cursor.execute(_BACKFILL, [pk, direction])
        cursor.execute("DROP TABLE item_ids")
    if on_postgres:
        schema_editor.connection.check_constraints()  # a table with checks pending cannot be altered


class Migration(migrations.Migration):
    dependencies = [("cards", "0002_item_ids"), ("students", "0002_scores")]

    operations = [
        migrations.AddField(
            "event", "item", models.CharField(default="", max_length=11), preserve_default=False
        ),
        migrations.RunPython(backfill, migrations.RunPython.noop),
    ]
