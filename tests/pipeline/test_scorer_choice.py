"""Which scorers `ilp_coref` runs, and the tuning that comes with them."""

import json
import pickle
import shutil

import pytest
import spacy
from conftest import ROOT, TEXT, marked, pipeline

from spacy_ilpcoref.cli import main
from spacy_ilpcoref.errors import ScorerError, SettingError
from spacy_ilpcoref.formats.docbin import write_docs
from spacy_ilpcoref.pipeline import inner, loading
from spacy_ilpcoref.pipeline.tuning import Tuning, read_tuning, write_tuning

RELEASED = ROOT / "tests" / "release" / "fixtures"
EVEN = [0.0] * len(Tuning().calibration)  # makes every confidence one half
TUNED = Tuning(decoder={"link_shift": 0.75, "pair_weight": 0.05}, calibration=EVEN)


@pytest.fixture
def scorers(tmp_path):
    write_tuning(TUNED, shutil.copytree(RELEASED / "scorers", tmp_path / "scorers"))
    return tmp_path / "scorers"


def applied(nlp):
    weights = nlp.get_pipe("ilp_coref").decoder.weights
    return weights.link_shift, weights.pair, set(nlp(TEXT)._.coref.clusters[0].confidences) == {0.5}


def test_the_tuning_comes_with_the_scorers(scorers):
    assert applied(pipeline(scores=str(scorers))) == (0.75, 0.05, True)
    assert applied(pipeline(scores=str(RELEASED / "scorers"))) == (0, 0.02, False)


def test_explicit_settings_win(scorers):
    nlp = pipeline(scores=str(scorers), decoder={"link_shift": 0.0}, calibration=Tuning().calibration)
    assert applied(nlp) == (0, 0.05, False)


def test_a_copy_keeps_the_tuning(scorers, tmp_path):
    nlp = pipeline(scores=str(scorers))
    nlp.to_disk(tmp_path / "saved")
    data, pickled = nlp.to_bytes(), pickle.dumps(nlp)
    shutil.rmtree(scorers)
    for copy in (spacy.load(tmp_path / "saved"), pipeline().from_bytes(data), pickle.loads(pickled)):
        assert applied(copy) == (0.75, 0.05, True)


def test_released_weights_never_get_the_bundled_tuning(scorers, monkeypatch):
    monkeypatch.setattr(inner, "BUNDLED", scorers)
    nlp = pipeline()
    assert applied(nlp) == (0.75, 0.05, True)
    nlp.get_pipe("ilp_coref").from_bytes((RELEASED / "component.bytes").read_bytes())
    assert applied(nlp) == (0, 0.02, False)


def test_a_trained_pipeline_finds_its_tuning(tmp_path):
    write_tuning(TUNED, shutil.copytree(RELEASED / "upstream", tmp_path / "trained"))
    spacy.load(tmp_path / "trained").to_disk(tmp_path / "again")
    assert spacy.load(tmp_path / "again").get_pipe("ilp_coref").tuning == TUNED


def test_tune_writes_the_file_only_when_asked(scorers, tmp_path, capsys):
    write_docs(
        [marked(spacy.blank("en"), "[a:Marta] sold [b:[a:her] kayak]. [a:She] misses [b:it].")], tmp_path / "dev.spacy"
    )
    command = ["tune", str(tmp_path / "dev.spacy"), "--scores", str(scorers)]
    assert not main(command) and read_tuning(scorers) == TUNED
    assert not main([*command, "--write"]) and read_tuning(scorers).calibration != EVEN
    assert f"calibration = {read_tuning(scorers).calibration}" in capsys.readouterr().out


@pytest.mark.parametrize(
    "content",
    ["", "[]", json.dumps({"decoder": {"link": 1}}), '{"decoder": {"link_shift": "1"}}', '{"calibration": [1]}'],
)
def test_a_bad_tuning_is_named(scorers, content):
    (scorers / "tuning.json").write_text(content)
    with pytest.raises(ScorerError, match=r"tuning\.json"):
        pipeline(scores=str(scorers))(TEXT)


def test_fast_names_a_folder_of_the_package(scorers, tmp_path, monkeypatch):
    scorers.rename(tmp_path / "fast")
    monkeypatch.setattr(inner, "WEIGHTS", tmp_path)
    assert applied(pipeline(scores="fast")) == (0.75, 0.05, True)


def test_saved_scorers_that_are_not_taken_get_a_warning(scorers):
    data = pipeline(scores=str(RELEASED / "scorers")).to_bytes()
    with pytest.warns(UserWarning, match="keeps those"):
        nlp = pipeline(scores=str(scorers)).from_bytes(data)
    assert applied(nlp) == (0.75, 0.05, True)


def test_the_package_as_a_pipeline_uses_the_tuning_of_the_scorers_that_run():
    named = spacy.load("spacy_ilpcoref", config={"components.ilp_coref.scores": "fast"})
    assert named.pipe_names == ["ilp_coref"]
    parts = [name for name in named.component_names if name.startswith("fast")]
    enabled = spacy.load("spacy_ilpcoref", enable=[*parts, "ilp_coref"], config={"nlp": {"disabled": []}})
    for nlp in (named, enabled):
        assert nlp.get_pipe("ilp_coref").tuning == read_tuning(inner.find_scorers("fast"))


def test_the_command_takes_a_shipped_model_by_name(scorers, tmp_path, monkeypatch):
    scorers.rename(tmp_path / "fast")
    for module in (inner, loading):
        monkeypatch.setattr(module, "WEIGHTS", tmp_path)
    assert applied(loading.load_pipeline("fast", {})) == (0.75, 0.05, True)


def test_loading_with_other_scores_uses_them(scorers, tmp_path, monkeypatch):
    other = shutil.copytree(scorers, tmp_path / "other")
    write_tuning(Tuning(decoder={"link_shift": 0.25}), other)
    monkeypatch.setattr(inner, "BUNDLED", other)
    pipeline(scores=str(scorers)).to_disk(tmp_path / "saved")
    for name in (str(other), "bundled"):
        assert applied(spacy.load(tmp_path / "saved", config={"components.ilp_coref.scores": name})) == (
            0.25,
            0.02,
            False,
        )
    with pytest.raises(ScorerError, match="missing has no config"):
        spacy.load(tmp_path / "saved", config={"components.ilp_coref.scores": str(tmp_path / "missing")})(TEXT)


def test_pipe_encodes_a_batch_in_one_call(scorers, monkeypatch):
    nlp, sizes = pipeline(scores=str(scorers)), []
    predict = inner.Encoder.predict
    monkeypatch.setattr(inner.Encoder, "predict", lambda self, docs: sizes.append(len(docs)) or predict(self, docs))
    assert len(list(nlp.pipe([TEXT] * 5, batch_size=3))) == 5 and sizes == [3, 2]


@pytest.mark.parametrize("run", [lambda nlp: nlp(TEXT), lambda nlp: list(nlp.pipe([TEXT]))])
def test_a_sourced_component_sees_a_later_retokenizer(scorers, run):
    source, nlp = pipeline(scores=str(scorers)), spacy.blank("en")
    nlp.add_pipe("ilp_coref", source=source)
    nlp.add_pipe("merge_entities")
    with pytest.raises(SettingError, match="'merge_entities' changes the tokens"):
        run(nlp)
    run(source)
