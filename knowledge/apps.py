from django.apps import AppConfig


class KnowledgeConfig(AppConfig):
    name = "knowledge"
    label = "tracing"  # stored databases and backups name its tables and migrations so

    def ready(self) -> None:
        from django.db.models.signals import post_save

        from cards import policies
        from knowledge import rebuilds
        from knowledge.planning import weakest
        from knowledge.planning.policy import NAME, Planner
        from students.history import rewritten

        policies.register(NAME, Planner)
        policies.register(weakest.NAME, weakest.Weakest)
        rewritten.connect(rebuilds.after_change)
        post_save.connect(rebuilds.after_edit, "cards.DeckVersion")
