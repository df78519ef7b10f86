from django.apps import AppConfig


class SynonymsConfig(AppConfig):
    name = "synonyms"

    def ready(self) -> None:
        from cards import policies
        from students import scores
        from synonyms import answering, policy

        policies.register(policy.NAME, policy.SynonymPolicy)
        scores.late_scoring = answering.Scoring()
