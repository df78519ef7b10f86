from django.db import migrations, models

from cards.content import Chain, fingerprint, from_content, next_content, size_of
from cards.deck import Deck
from cards.matching import carry_ids


def follow_items(apps, schema_editor):
    """Give each deck's items ids that last through its versions, and keep only what each one changed."""
    versions = apps.get_model("cards", "DeckVersion").objects
    for deck_id in list(apps.get_model("cards", "StoredDeck").objects.values_list("pk", flat=True)):
        before, chain, former = None, Chain(0, 0), {}
        for pk in list(versions.filter(deck=deck_id).order_by("number").values_list("pk", flat=True)):
            old, checksum = versions.values_list("content", "checksum").get(pk=pk)
            deck = from_content(old)
            if before:
                deck = Deck(carry_ids(before.items, deck.items, former.values()), **old["settings"])
            content, length = next_content(deck, before, chain)
            content, size = old | content, size_of(content)
            versions.filter(pk=pk).update(
                content=content, fingerprint=fingerprint(checksum, deck), chain=length, bytes=size
            )
            before, chain = deck, Chain(length, size + (chain.bytes if length > 1 else 0))
            former |= {item.id: item for item in deck.items}
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()  # a table with checks pending cannot be altered


class Migration(migrations.Migration):
    dependencies = [("cards", "0001_initial")]

    operations = [
        migrations.AddField(
            "deckversion",
            "fingerprint",
            models.CharField(db_index=True, default="", max_length=64),
            preserve_default=False,
        ),
        migrations.AddField("deckversion", "chain", models.PositiveIntegerField(default=1)),
        migrations.AddField(
            "deckversion", "bytes", models.PositiveIntegerField(default=0), preserve_default=False
        ),
        migrations.RunPython(follow_items),
    ]
