from django.apps import AppConfig


class PracticeConfig(AppConfig):
    name = "practice"

    def ready(self) -> None:
        from django.contrib.auth.signals import user_logged_in

        from cards import policies
        from practice import policy
        from students import learners

        policies.register(policy.NAME, policy.ReviewPolicy)
        user_logged_in.connect(learners.keep_guest_progress)
