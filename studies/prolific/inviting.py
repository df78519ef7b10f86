"""Keeping a later visit's participant group to those who can take it now."""

from studies.enrolment.visits import State
from studies.prolific.acting import Agent, people_of
from studies.prolific.models import Posting
from studies.results.attendance import register


def invite(agent: Agent, posting: Posting) -> None:
    """The group is read and not remembered, so those who withdrew leave it though their ids are gone."""
    wanted, members = _invitable(posting), agent.api.group_members(posting.group)
    if leaving := members - wanted:
        agent.api.remove_from_group(posting.group, leaving)
    if joining := wanted - members:
        agent.api.add_to_group(posting.group, joining)
    if leaving or joining:
        agent.audit("invite", visit=posting.visit, added=len(joining), removed=len(leaving))
    posting.invited = len(wanted)
    Posting.objects.filter(pk=posting.pk).update(invited=posting.invited)


def _invitable(posting: Posting) -> set[str]:
    """Whoever took the visit from their bookmark may still fetch its code, until their next is due."""
    visits = register(posting.study)

    def at(name: str, *states: State) -> set[int]:
        return {person.pk for state in states for person in visits[name][state]}

    names = list(visits)
    later = names[names.index(posting.visit) + 1 :]
    moved_on = set().union(*(at(name, State.DUE, State.BEGUN, State.DONE) for name in later))
    due = at(posting.visit, State.DUE, State.BEGUN) | (at(posting.visit, State.DONE) - moved_on)
    # Anybody can put an id in a link, so only those whom Prolific has listed are named to it.
    listed = people_of(posting.study).filter(submissions__isnull=False)
    return {person for pk, person in listed.values_list("pk", "recruiter_id") if pk in due}
