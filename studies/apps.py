from django.apps import AppConfig
from django.db.models import Q


class StudiesConfig(AppConfig):
    name = "studies"

    def ready(self) -> None:
        from students import counting
        from studies.results import samples

        counting.simulated.append(lambda: Q(cohort__study__rehearsal=True))
        counting.rules.append(samples.counted_visits)
