from django.apps import AppConfig


class PracticeConfig(AppConfig):
    name = "practice"

    def ready(self) -> None:
        from django.contrib.auth.signals import user_logged_in

        from cards import policies
        from practice import policy
        from practice.views import ending, homework
        from students import learners
        from students.sessions import results

        policies.register(policy.NAME, policy.ReviewPolicy)
        results.endings.extend([ending.ending, homework.ending])
        user_logged_in.connect(learners.keep_guest_progress)
