"""A backup from before the first release still opens. test_upgrades.py has the releases themselves."""

import json

import pytest
from django.core.management import call_command

from knowledge.models import Fit
from studies.models import Study
from tests.backup.keep_release import RELEASES
from tests.backup.readings import chances, logged
from tests.studies.helpers import finish
from tests.studies.visitor import Visitor


def test_a_release_is_kept():
    assert list(RELEASES.glob("*.backup"))


@pytest.mark.parametrize("file", sorted(RELEASES.glob("*.backup")), ids=lambda file: file.stem)
def test_its_log_model_and_study_work_after_migrating(transactional_db, client, file):
    expected = json.loads(file.with_suffix(".json").read_text())
    call_command("restore", file, "--replace")

    fit, study = Fit.objects.get(), Study.objects.get(name="paper")
    assert logged() == expected["log"]
    assert chances(fit) == pytest.approx(expected["chances"], abs=1e-6)
    client.force_login(fit.owner)
    for page in (fit.get_absolute_url(), study.get_absolute_url(), f"/studies/{study.pk}/live/results/"):
        assert client.get(page).status_code == 200

    finished, halfway = (study.participants.get(recruiter_id=name) for name in ("finished", "halfway"))
    assert Visitor(study, path=finished.get_absolute_url()).code == study.design.recruiter.codes.completed
    resumed = finish(halfway)
    assert (resumed.status, resumed.session.cards_done) == ("completed", 42)
