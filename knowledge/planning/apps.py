from django.apps import AppConfig


class PlanningConfig(AppConfig):
    name = "knowledge.planning"

    def ready(self) -> None:
        from cards import policies
        from knowledge.planning import policy, versions
        from students.sessions import hooks

        policies.register(policy.NAME, policy.choose)
        hooks.prepare_policy[policy.NAME] = versions.prepare_session
