"""Carrying studies on Prolific across a restore, so that none is forgotten and then published again."""

from django.contrib.auth.models import User

from studies.models import Study
from studies.prolific.models import Posting


class CarriedPostings:
    """Every posting, at the moment this is made. Its submissions are read again from Prolific."""

    def __init__(self) -> None:
        self.postings = list(Posting.objects.select_related("study", "follower"))

    def apply(self, studies: dict[str, Study]) -> list[str]:
        """`studies` are the restored ones, by code. Returns what the admin should know."""
        for posting in self.postings:
            if study := studies.get(posting.study.code):
                restored = study.postings.filter(reference=posting.reference).first()
                posting.pk, posting.study = restored.pk if restored else None, study
                name = posting.follower.username if posting.follower else ""
                posting.follower = User.objects.filter(username=name).first()
                posting.read_at = None
                posting.save()
        if not (self.postings or Posting.objects.exists()):
            return []
        return [
            "Prolific tokens are not restored. Experimenters add theirs again, and check before they pay."
        ]
