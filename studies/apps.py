from django.apps import AppConfig


class StudiesConfig(AppConfig):
    name = "studies"

    def ready(self) -> None:
        from students import counting
        from studies.results import samples

        counting.rules.append(samples.counted_visits)
