"""The layout of the paper's authors. These rows are made up."""

import pytest
from django.core.management import call_command

from cards.errors import InputError
from cards.store import find_deck
from students.logs import limits
from students.logs.files import read_log
from students.models import Event
from tests.logs.helpers import export, read, store

WORKER = "A1MADEUPWORKER"
PUBLISHED = "".join(
    f"{WORKER}\t2\t" + "\t".join(row.split(";")) + "\n"
    for row in [
        "EX;1.0;7;yé enplé;I enter;ALL;I enter;revealed;NULL",
        "MCR;2.0;8;yé enplé;I enter;to watch,I enter,to enter;to enter;incorrect;NULL",
        "MCR;2.1;8;yé enplé;I enter;to watch,I enter;I enter;correct;NULL",
        "TPR;3.0;9;ekki meli;she watches;ALL;I enter;incorrect;NULL",
        "TPR;3.0;9;ekki meli;she watches;ALL;she watches;revealed;NULL",
        "TP;4.0;XX;pi meliz;you watch;ALL;you watch;nofeedback;test_correct",
        "TP;4.1;XX;yé melé ;I watch;ALL;to watch;nofeedback;test_incorrect",
    ]
)


def test_retries_reveals_and_the_quiz_become_rows_of_the_log():
    rows = read(PUBLISHED, find_deck("verbs")).attempts
    assert [(*row[2:6], *row[9:12]) for row in rows] == [
        (1, 1, "train", "EX", "", "none", True),
        (2, 1, "train", "MC", "to enter", "incorrect", False),
        (2, 2, "train", "MC", "I enter", "correct", False),
        (3, 1, "train", "TP", "I enter", "incorrect", True),
        (4, 1, "quiz", "TP", "you watch", "none", False),
        (5, 1, "quiz", "TP", "to watch", "none", False),
    ]
    assert rows[2].options == ("to watch", "I enter")


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_it_is_recognised_in_a_named_encoding(encoding):
    assert read(PUBLISHED.encode(encoding), encoding=encoding) == read(PUBLISHED)


def test_it_imports_once_with_no_deck_named_and_no_worker_id_kept(db):
    assert store(PUBLISHED).rows == 6
    assert store(PUBLISHED.replace("\t", ";")).rows == 0
    assert WORKER.encode() not in export()
    assert Event.objects.filter(phase="quiz", correct=True).count() == 1


def test_worker_ids_are_hidden_with_the_sites_own_secret(tmp_path):
    (path := tmp_path / "train.data").write_text(PUBLISHED, encoding="utf-8")
    assert len({read_log(path, key=key).attempts[0].learner for key in ("one site", "another")}) == 2


@pytest.mark.parametrize(
    ("good", "bad", "cause"),
    [
        ("\t2.1\t", "\ttwo\t", "row 3: the step must be"),
        ("\tcorrect\t", "\tright\t", "row 3: feedback must be"),
        ("TPR\t3.0\t9\t", "TPX\t3.0\t9\t", "row 4: the kind of card must be"),
        ("\tnofeedback\ttest_correct", "", "row 6: the authors' layout has 11 cells"),
    ],
)
def test_an_error_names_its_row(good, bad, cause):
    with pytest.raises(InputError, match=cause):
        read(PUBLISHED.replace(good, bad))


def test_the_published_sample_reads_as_two_learners_of_the_reference_log(shared, db):
    def histories(name):
        found = {}
        for row in read_log(shared / "learners" / name, deck=find_deck("verbs")).attempts:
            found.setdefault(row.learner, []).append(row._replace(options=sorted(row.options))[2:])
        return list(found.values())

    reference, sample = histories("verbs-log.csv"), histories("authors-format-sample.tsv")
    assert [history in reference for history in sample] == [True, True]
    call_command("log", "import", str(shared / "learners/authors-format-sample.tsv"))
    assert Event.objects.count() == sum(map(len, sample))


def test_a_file_past_this_layouts_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MOST_AUTHORS_ROWS", 6)
    with pytest.raises(InputError, match="more than 6 rows in the authors' layout"):
        read(PUBLISHED)
