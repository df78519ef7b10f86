from django.apps import AppConfig


class SynonymsConfig(AppConfig):
    name = "synonyms"

    def ready(self) -> None:
        from cards import policies
        from cards.attempt import SYN
        from students.sessions import hooks
        from synonyms import answering, feedback, policy

        policies.register(policy.NAME, policy.choose)
        hooks.prepare_policy[policy.NAME] = answering.prepare_session
        hooks.after_answer[SYN] = answering.queue_score
        hooks.api_feedback[SYN] = feedback.for_api
