from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from cards.errors import InputError
from studies.access import named_study
from studies.power.needs import ASSUMPTIONS, Aims, AimsForm, needs
from studies.power.simulating import simulate_study

FEWEST_ASKED, MOST_ASKED = 10, 100_000


class Command(BaseCommand):
    help = "Estimate from simulated learners how many participants a study needs."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="the study's name; a draft will do")
        for name, default in Aims()._asdict().items():
            field = AimsForm.base_fields[name]
            about = f"{field.label}. {field.help_text} Default: {default:g}"
            parser.add_argument(_flag(name), type=float, default=default, metavar="X", help=about)
        parser.add_argument("--learners", type=int, metavar="N", help="To simulate in each condition")

    def handle(self, *args: Any, name: str, learners: int | None, **options: Any) -> None:
        from tqdm import tqdm

        form = AimsForm(options)
        for field, errors in form.errors.items():
            raise InputError(f"{_flag(field)}: {errors[0]}")
        if learners is not None and not FEWEST_ASKED <= learners <= MOST_ASKED:
            raise InputError(f"--learners is a number from {FEWEST_ASKED} to {MOST_ASKED:,}.")
        study, aims = named_study(name), Aims(**form.cleaned_data)
        with tqdm(total=1.0, bar_format="{l_bar}{bar}| {remaining}", disable=None) as bar:
            conditions, pilots = simulate_study(
                study, lambda share, _: bar.update(share - bar.n), learners or 0
            )

        lines = ["Simulated scores:"] if conditions else []
        for each in conditions:
            checked = "" if each.calibrated else "; not checked against people"
            lines.append(
                f"  {each.label}: mean {each.mean:.1f}, standard deviation {each.deviation:.1f} "
                f"({each.unit}; {each.learners:,} learners{checked})"
            )
        lines.append(f"Participants for a power of {aims.power:g} at a significance level of {aims.alpha:g}:")
        for need in needs(pilots, aims):
            size = "no estimate"
            if need.completed:
                size = f"{need.completed:,} in each condition, {need.recruited:,} to recruit"
            lines.append(f"  {need.comparison}, {need.basis.lower()} ({need.amount}): {size}")
        self.stdout.write("\n".join([*lines, "Assumptions:", *(f"  {each}" for each in ASSUMPTIONS)]))


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
