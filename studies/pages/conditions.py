"""The page of a condition, with its protocol and its policy's settings."""

from functools import partial

from cards import bundled, policies, store
from cards.protocol import Protocol
from cards.settings import fields_of
from studies.pages.forms import SettingsForm
from studies.pages.part_forms import PartForm
from studies.pages.parts import PartSection
from studies.pages.sections import Document
from studies.pages.tables import ValuesField
from studies.schema import ConditionDesign


class ConditionSection(PartSection):
    title, schema = "Condition {name}", ConditionDesign
    about = "One group of people. To make it differ from the others, give it values for settings to take."
    template = "studies/edit/condition.html"

    @property
    def start(self) -> Document:
        # Conditions mostly differ in one setting, so a new one starts as the last.
        return self.outline.root.lists["conditions"][-1].settings | {"name": ""}

    @property
    def has_policy(self) -> bool:
        """Most of a protocol matters only then."""
        return any(each.settings.get("order") == "policy" for each in self.outline.parts("blocks"))

    def draw(self) -> dict[str, SettingsForm]:
        conditions = self.study.design.conditions
        decks = {name: name for name in (*bundled.NAMES, *(each.deck for each in conditions))}
        decks |= {deck.name: f"{deck.name}: {deck.title}" for deck in store.usable_decks(self.user)}
        protocol = self.current.get("protocol", {})
        policy = Protocol.parse(protocol).policy
        choices = {"deck": decks, "policy": {name: name for name in policies.names()}}
        values = partial(ValuesField, [name for each in conditions for name in each.values])
        forms = {
            "main": PartForm(
                ConditionDesign,
                self.current,
                self.data,
                self.offers,
                common=("name", "deck", "quota", "values"),
                needs={},
                by_item=(),
                choices=choices,
                tables={"values": values},
            ),
            "protocol": SettingsForm(Protocol, protocol, self.data, prefix="protocol", choices=choices),
        }
        for name, options in _policy_settings().items():
            settings = protocol.get("policy_settings", {}) if name == policy else {}
            is_chosen = self.data is not None and self.data.get("protocol-policy") == name
            forms[name] = SettingsForm(options, settings, self.data if is_chosen else None, prefix=name)
        return forms

    def values(self) -> Document:
        protocol, before = self.forms["protocol"].changes, Protocol.parse(self.current.get("protocol", {}))
        policy = Protocol.parse(protocol).policy
        if policy in self.forms and self.forms[policy].is_bound:
            settings = self.forms[policy].changes
        else:  # another package's policy has no form, so what a design file gave it is kept
            settings = dict(before.policy_settings) if policy == before.policy else {}
        return super().values() | {"protocol": protocol | ({"policy_settings": settings} if settings else {})}


def _policy_settings() -> dict[str, type]:
    """Of the policies that say which settings they take."""
    parts = {name: policies.find(name).settings_type for name in policies.names()}
    return {name: part for name, part in parts.items() if fields_of(part)}
