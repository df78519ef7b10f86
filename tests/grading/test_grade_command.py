import io

import pytest
from django.core.management import call_command

from cards.errors import InputError


@pytest.fixture
def grade(tmp_path):
    (file := tmp_path / "words.csv").write_text('prompt,answer\n"slow, late",powoli\nboat,łódź\n', "utf-8")

    def run(*arguments):
        call_command(
            "deck", "grade", str(file), *arguments, stdout=(out := io.StringIO()), stderr=io.StringIO()
        )
        return out.getvalue().strip()

    return run


def test_the_verdict_comes_first_and_follows_the_flags(grade):
    assert grade("boat", "lodz") == "incorrect Nearly: check the accents."
    assert grade("Boat", "lodz", "--forgive-accents", "--answer-language", "pl") == "correct"
    assert grade("boat", "") == "incorrect"
    assert grade("powoli", "late", "--production") == "correct"
    assert grade("powoli", "late", "--production", "--strict").startswith("incorrect")


@pytest.mark.parametrize(("prompt", "cause"), [("boot", "nearest is “boat”"), ("powoli", "--production")])
def test_an_unknown_prompt_is_explained(grade, prompt, cause):
    with pytest.raises(InputError, match=cause):
        grade(prompt, "x")
