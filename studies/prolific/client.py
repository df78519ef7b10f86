"""The calls that Melil makes. A reply is cut down to the fields named here, so no IP address gets further."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from itertools import count
from typing import Annotated, Any, NamedTuple, TypeVar
from urllib.parse import quote

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from studies.prolific.transport import ProlificError, ProlificLine, ProlificRefusal

PAGE_SIZE = 100  # the most that Prolific is known to give
MOST_PAGES = 10_000  # a million submissions, which is the most places that a study has

_T = TypeVar("_T")
Reference = Annotated[str, Field(pattern=r"^\w[\w.@+:-]{0,199}$")]
Count = Annotated[float, Field(ge=0, lt=2**31)]


class ProlificReply(BaseModel):
    """Anything with an `id`."""

    model_config = ConfigDict(coerce_numbers_to_str=True)
    id: Reference


class RemoteFolder(ProlificReply):
    """A workspace or a project."""

    title: str | None = None


class RemoteStudy(BaseModel):
    """A study, as far as a reply describes it. Money is in cents."""

    status: str | None = None
    external_study_url: str | None = None
    total_available_places: Count | None = None
    estimated_completion_time: Count | None = None
    reward: Count | None = None
    total_cost: Annotated[float, Field(ge=0, lt=2**53)] | None = None


class RemoteSubmission(ProlificReply):
    """A row of a study's list."""

    participant_id: str | None
    status: str
    study_code: str | None = None


class RemoteBonuses(BaseModel):
    """What a submission was paid beyond its reward, in cents."""

    bonus_payments: list[Count] | Count | None = None


class BonusOrder(ProlificReply):
    """Bonuses that are set up and not paid. `amount` is in cents, before fees."""

    amount: Decimal


class ProlificProject(NamedTuple):
    """Where a draft can go. Either id is empty for an account that has none."""

    workspace: str
    project: str
    title: str


class ProlificClient(ProlificLine):
    """Prolific's API, for one account."""

    def check_token(self) -> None:
        self.repeatable("GET", "users/me/")

    def projects(self) -> list[ProlificProject]:
        spaces = self._folders("workspaces/")
        found = [
            ProlificProject(space.id, each.id, f"{space.title or space.id}: {each.title or each.id}")
            for space in spaces
            for each in self._folders(f"workspaces/{quote(space.id)}/projects/")
        ]
        return found or [ProlificProject(spaces[0].id if spaces else "", "", "")]

    def create_study(self, fields: Mapping[str, Any]) -> tuple[str, RemoteStudy]:
        reply = self.unless_busy("POST", "studies/", fields)
        return _read(ProlificReply, reply).id, _read(RemoteStudy, reply)

    def study(self, study: str) -> RemoteStudy:
        return _read(RemoteStudy, self._if_there(f"studies/{quote(study)}/") or {})

    def delete_study(self, study: str) -> None:
        self.repeatable("DELETE", f"studies/{quote(study)}/")

    def transition(self, study: str, action: str) -> RemoteStudy:
        reply = self.unless_busy("POST", f"studies/{quote(study)}/transition/", {"action": action})
        return _read(RemoteStudy, reply or {})

    def set_places(self, study: str, total: int) -> RemoteStudy:
        reply = self.repeatable("PATCH", f"studies/{quote(study)}/", {"total_available_places": total})
        return _read(RemoteStudy, reply or {})

    def submissions(self, study: str) -> list[RemoteSubmission]:
        """Pages are asked for by number, so that no reply can send the token elsewhere."""
        rows: dict[str, RemoteSubmission] = {}
        for page in count(1):
            query = {"study": study, "page": page, "page_size": PAGE_SIZE, "ordering": "started_at"}
            reply, known = self.repeatable("GET", "submissions/", **query), len(rows)
            rows |= {each.id: each for each in _read(list[RemoteSubmission], _at(reply, "results"))}
            if not _at(reply, "_links", "next", "href"):
                break
            if len(rows) == known or page == MOST_PAGES:
                raise ProlificError("Prolific's list of submissions does not end.")
        return list(rows.values())

    def bonus_cents(self, submission: str) -> int | None:
        """None if Prolific does not show that submission, which must not hold up everyone's pay."""
        if (reply := self._if_there(f"submissions/{quote(submission)}/")) is None:
            return None
        paid = _read(RemoteBonuses, reply).bonus_payments
        return round(sum(paid) if isinstance(paid, list) else paid or 0)

    def approve(self, submissions: list[str]) -> None:
        self.unless_busy("POST", "submissions/bulk-approve/", {"submission_ids": submissions})

    def ask_to_return(self, submission: str, reason: str) -> None:
        path = f"submissions/{quote(submission)}/request-return/"
        self.unless_busy("POST", path, {"request_return_reasons": [reason]})

    def set_up_bonuses(self, study: str, amounts: Mapping[str, Decimal]) -> BonusOrder:
        """This pays nothing."""
        lines = "\n".join(f"{person},{amount:.2f}" for person, amount in amounts.items())
        body = {"study_id": study, "csv_bonuses": lines}
        return _read(BonusOrder, self.repeatable("POST", "submissions/bonus-payments/", body))

    def pay(self, order: str) -> None:
        """A second call would pay again, so nothing here or below repeats it."""
        self.once("POST", f"bulk-bonus-payments/{quote(order)}/pay/")

    def create_group(self, name: str, workspace: str) -> str:
        body = {"name": name} | ({"workspace_id": workspace} if workspace else {})
        return _read(ProlificReply, self.unless_busy("POST", "participant-groups/", body)).id

    def group_members(self, group: str) -> set[str]:
        rows = _read(list[Any], _at(self.repeatable("GET", _members(group)), "results"))
        return _read(set[str], [_at(row, "participant_id") or row for row in rows])

    def add_to_group(self, group: str, people: Iterable[str]) -> None:
        self.repeatable("POST", _members(group), {"participant_ids": sorted(people)})

    def remove_from_group(self, group: str, people: Iterable[str]) -> None:
        self.repeatable("DELETE", _members(group), {"participant_ids": sorted(people)})

    def _folders(self, path: str) -> list[RemoteFolder]:
        return _read(list[RemoteFolder], _at(self._if_there(path, limit=1000), "results") or [])

    def _if_there(self, path: str, **query: Any) -> Any:
        try:
            return self.repeatable("GET", path, **query)
        except ProlificRefusal as refusal:
            if refusal.status not in (404, 405):
                raise
        return None


def _members(group: str) -> str:
    return f"participant-groups/{quote(group)}/participants/"


def _at(reply: Any, *keys: str) -> Any:
    for key in keys:
        reply = reply.get(key) if isinstance(reply, dict) else None
    return reply


def _read(shape: type[_T], reply: Any) -> _T:
    try:
        return TypeAdapter(shape).validate_python(reply)
    except ValidationError as error:  # whose own text would quote the reply
        field = next((each for each in error.errors()[0]["loc"] if isinstance(each, str)), "content")
        raise ProlificError(f"Prolific's reply has no {field} that Melil can read.") from None
