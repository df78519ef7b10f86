from django.apps import AppConfig


class KnowledgeConfig(AppConfig):
    name = "knowledge"
    label = "tracing"  # stored databases and backups name its tables and migrations so

    def ready(self) -> None:
        from cards import policies
        from knowledge.planning.policy import NAME, Planner

        policies.register(NAME, Planner)
