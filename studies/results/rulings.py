"""Applying exclusion rules to those who have completed. Whatever reads standings does this first."""

from hashlib import sha256

from django.db.models import Count, F, QuerySet, Sum

from cards.questions import number_in, span
from studies.analysis.measures import AnalysedPerson, score, selected
from studies.analysis.plans import AnalysisPlan
from studies.analysis_schema import ExclusionRule
from studies.models import Participant, Study
from studies.results import reading
from studies.results.flags import raised_by

_AT_ONCE = 500  # people; chosen by judgement
_ROUNDING = 1e-9  # so that a score which equals a limit is not beyond it


def apply_rules(study: Study) -> None:
    """A person is judged again only when the rules, their answers or their scores have changed."""
    analyses = study.analysis, study.design.analysis
    if study.is_draft or not (study.exploration or study.design.analysis.exclude):
        return
    rules = sha256(repr(analyses).encode()).hexdigest()[:16]
    completed = study.participants.real().filter(status=Participant.Status.COMPLETED)
    states = completed.values_list("pk", "ruled_on").annotate(
        changes=Sum(F("learner__sessions__step") + F("learner__sessions__scorings")),
        finished=Count("learner__sessions__finished_at"),
    )
    stamps = ((pk, old, f"{rules}:{changes}:{finished}") for pk, old, changes, finished in states)
    stale = [Participant(pk=pk, ruled_on=new) for pk, old, new in stamps if new != old]
    plans = reading.plans_of(study) if stale else ()
    for start in range(0, len(stale), _AT_ONCE):
        some = stale[start : start + _AT_ONCE]
        people = Participant.objects.filter(pk__in=[each.pk for each in some])
        now, frozen = (_broken(people, plan) for plan in plans)
        for each in some:
            each.ruled_out, each.ruled_out_as_frozen = now.get(each.pk, ""), frozen.get(each.pk, "")
        Participant.objects.bulk_update(some, ["ruled_out", "ruled_out_as_frozen", "ruled_on"])


def _broken(people: QuerySet[Participant], plan: AnalysisPlan) -> dict[int, str]:
    """By participant id, the first rule that leaves them out."""
    phases = reading.phases_of(plan.words, (measured for _, measured in plan.rules if measured))
    subjects = reading.subjects(people, phases)
    raised = raised_by(people.values("learner") if any(rule.flag for rule, _ in plan.rules) else [])
    found: dict[int, str] = {}
    for pk, learner, answers in people.values_list("pk", "learner", "answers"):
        attempts = subjects.get(learner, AnalysedPerson("", ())).attempts
        for rule, measured in plan.rules:
            own = score(selected(attempts, measured.cards), measured) if measured else None
            if rule.flag in raised[learner] or _is_beyond(own, rule) or _is_among(answers, rule, plan):
                found.setdefault(pk, rule.name)
    return found


def _is_beyond(value: float | None, rule: ExclusionRule) -> bool:
    if value is None:
        return False
    is_low = rule.below is not None and value < rule.below - _ROUNDING
    return is_low or (rule.above is not None and value > rule.above + _ROUNDING)


def _is_among(answers: dict[str, object], rule: ExclusionRule, plan: AnalysisPlan) -> bool:
    if (given := answers.get(rule.question)) in (None, ""):
        return False
    if any(each.name == rule.question and each.kind == "number" for each in plan.words.design.questions):
        number = number_in(str(given))
        return number is not None and any(low <= number <= high for low, high in map(span, rule.answers))
    return str(given).casefold() in map(str.casefold, rule.answers)
