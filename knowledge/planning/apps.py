from django.apps import AppConfig


class PlanningConfig(AppConfig):
    name = "knowledge.planning"

    def ready(self) -> None:
        from cards import policies
        from knowledge.planning.policy import NAME, Planner

        policies.register(NAME, Planner)
