"""An analysis and its results in words, for templates."""

from django import template

from cards.errors import InputError
from studies.models import Study
from studies.reporting import wording
from studies.reporting.writing import plan_lines
from studies.results.reading import plans_of

register = template.Library()
for each in (wording.formula, wording.number, wording.of_estimate, wording.of_test):
    register.filter(each.__name__, each)


@register.filter
def frozen_analysis(study: Study) -> list[str]:
    try:
        return list(plan_lines(plans_of(study)[1]))
    except InputError:  # a draft's blocks are at fault, as its page says
        return []
