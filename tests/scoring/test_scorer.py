import csv
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.scoring import checks
from scoring import judge
from scoring.derive import written
from scoring.derive.model import MODEL_LABELLED, own_labels, read
from scoring.embeddings import EMBEDDING, INFERENCE, SETTING
from scoring.encoder import find_encoder
from scoring.errors import ScoringError
from scoring.lexicon.wordnet import DATA
from scoring.methods import CURRENT
from scoring.model import bundled_model
from scoring.pairs import Pair
from scoring.scorer import Scorer
from scoring.verdict import Note


def limpid(response):
    return Pair("limpid", response, ("clear", "transparent"))


@pytest.mark.slow
def test_closer_responses_score_higher(scorer):
    verdicts = [scorer.score(limpid(response)) for response in ("crystalline", "shiny", "potato")]
    means = [sum(level * chance for level, chance in enumerate(each.probabilities, 1)) for each in verdicts]
    assert means == sorted(means, reverse=True)
    assert (verdicts[0].level >= 3, verdicts[2].level, verdicts[2].note) == (True, 1, Note.NONE)


@pytest.mark.parametrize(
    "response",
    ["clear", " CLEAR! ", "very clear", "clearer", "I think it means transparent", "transparant", "clëar"],
)
def test_a_reference_word_earns_full_credit_however_it_is_typed(offline, response):
    assert offline.score(limpid(response)).level == 4


@pytest.mark.parametrize(
    ("response", "note"),
    [
        *(
            (text, Note.TARGET)
            for text in ("limpid", "Limpid.", "limpidly", "limpidity", "very limpid", "limpidd")
        ),
        *((text, Note.EMPTY) for text in ("", "  ", "???", "idk", "I don't know")),
        *((text, Note.UNRECOGNISED) for text in ("xkqzvw", "12345", "прозрачный", "透明", "durchsichtig")),
        *((text, Note.OPPOSITE) for text in ("not clear", "not very clear", "opaque", "murky", "unclear")),
    ],
)
def test_what_earns_nothing_is_told_why(scorer, response, note):
    verdict = scorer.score(limpid(response))
    assert (verdict.level, verdict.note) == (1, note)


def test_not_turns_an_opposite_into_a_synonym_and_nothing_else(scorer):
    assert scorer.score(limpid("not cloudy")).level >= 3
    assert scorer.score(limpid("not hungry")).level == 1


def test_the_target_adds_nothing_to_a_phrase(offline):
    assert offline.score(limpid("limpid potato")) == offline.score(limpid("potato"))


def test_inflected_forms_score_like_their_lemma(scorer):
    pairs = [
        Pair("ameliorate", form, ("better",)) for form in ("improve", "improves", "improved", "improving")
    ]
    assert {scorer.score(pair).level for pair in pairs} <= ({4} if scorer.encoder else {3, 4})


def test_reference_words_stand_in_for_a_target_that_no_dictionary_has(scorer):
    levels = [scorer.score(Pair("florpish", word, ("angry", "cross"))).level for word in ("furious", "table")]
    assert (levels[0] >= 3, levels[1]) == (True, 1)


def test_a_definition_stands_in_for_reference_words(scorer):
    assert scorer.score(Pair("florpish", "furious", (), "very angry")).level >= 3


def test_spelling_is_corrected_and_rare_words_are_left_alone(offline):
    assert offline.score(limpid("cristaline")).read_as == "crystalline"
    assert [offline.score(limpid(word)).read_as for word in ("pellucid", "diaphanous", "limpet")] == [""] * 3


@given(
    st.text(),
    st.text() | st.sampled_from(["not", "a " * 5000, "clear", "x" * 9999]),
    st.lists(st.text(), max_size=3),
)
def test_any_text_gets_four_probabilities(target, response, references):
    verdict = Scorer(bundled_model(), None).score(Pair(target, response, tuple(references)))
    assert sum(verdict.probabilities) == pytest.approx(1)
    assert min(verdict.probabilities) >= 0
    assert verdict.confidence == verdict.probabilities[verdict.level - 1]


def test_a_score_names_its_model(encoder, offline):
    assert (
        offline.score(limpid("")).model
        == Scorer(bundled_model(), encoder).score(limpid("")).model + "-offline"
    )


@pytest.mark.slow
def test_the_encoder_can_come_from_a_folder(encoder, tmp_path, monkeypatch):
    from huggingface_hub import hf_hub_download

    monkeypatch.setenv(SETTING, str(tmp_path))
    with pytest.raises(ScoringError, match=r"lacks tokenizer\.json"):
        find_encoder()
    for name in INFERENCE.files:
        (tmp_path / name).write_text("cut short")
    with pytest.raises(ScoringError, match="changed or unreadable"):
        find_encoder()

    def put(model, folder):
        for name in model.files:
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).symlink_to(hf_hub_download(model.repository, name, revision=model.revision))

    for name in INFERENCE.files:
        (tmp_path / name).unlink()
    put(EMBEDDING, tmp_path)
    assert (find_encoder(), find_encoder(1) is None) == (None, False)
    put(INFERENCE, tmp_path / "nli-deberta-v3-xsmall")
    asked = ("It is clear.", "It is murky.")
    assert find_encoder().infer(asked).logits == pytest.approx(encoder.infer(asked).logits)


def test_there_is_no_encoder_when_the_hub_cannot_be_reached(tmp_path, monkeypatch):
    monkeypatch.delenv(SETTING, raising=False)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    program = "from scoring.encoder import find_encoder; print(find_encoder())"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stdout == "None\n"
    assert "The offline model will score" in done.stderr


def test_the_bundle_stays_small():
    assert sum(path.stat().st_size for path in DATA.iterdir()) < 18e6


def test_nothing_that_is_checked_has_a_model_label(shared):
    def couples(pairs):
        return {
            frozenset((word, pair.response)) for pair in pairs for word in (pair.target, *pair.references)
        }

    checked = [
        Pair(row["target"], row["response"], tuple(row.get("references", "").split("|")))
        for name in ("dev", "antonyms", "rare-word-synonyms", "learner-responses")
        for row in csv.DictReader((shared / f"words/{name}.csv").read_text().splitlines())
    ]
    fitted = [label.pair for label in read(MODEL_LABELLED) + written.responses()]
    assert {pair.target for pair in checked}.isdisjoint(pair.target for pair in fitted)
    assert couples(checked).isdisjoint(couples(fitted))


def test_the_bundled_model_holds_the_features_that_the_code_gives(encoder):
    """Its judgements are those of the one network that had not seen the word."""
    measured = judge.measure(CURRENT.rule_on(own_labels()[-1].pair).question, encoder)
    stored = dict(zip(CURRENT.columns, bundled_model().examples.features[-1], strict=True))
    assert stored["agrees"] == pytest.approx(measured.features["agrees"], abs=1e-3)
    for variant, inputs in measured.inputs().items():
        chances = judge.class_chances(judge._weights(), variant, inputs)
        odds = [judge.judgement(variant, each)[f"{variant}_accepted"] for each in chances]
        assert min(abs(each - stored[f"{variant}_accepted"]) for each in odds) < 1e-2


@pytest.mark.slow
def test_the_offline_model_agrees_with_people(shared, offline):
    figures = checks.ratings(offline)
    assert figures["kappa"] > 0.6
    assert figures["calibration_error"] < 0.06
