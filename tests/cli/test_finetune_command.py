import json
import re

import pytest
import spacy
from conftest import offsets_of, pipeline, texts_of
from spacy.cli.debug_config import debug_config
from spacy.cli.debug_data import debug_data
from spacy.cli.train import train

from spacy_ilpcoref.cli import main
from spacy_ilpcoref.pipeline.tuning import Tuning, read_tuning, write_tuning

NAMES = [("Marta", "Ines"), ("Olga", "Nadia"), ("Rosa", "Helen"), ("Ana", "Julia"), ("Irene", "Sara"), ("Eva", "Mia")]
# No model links the verbs, so these links can only have been learned.
TEXT = "{0} [a:waved] to {1}, and then {1} [a:smiled]."
OTHER = "[a:{0}] waved to [b:{1}], and then [b:{1}] smiled."


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text, names in (("train", TEXT, NAMES[:4]), ("dev", TEXT, NAMES[4:])):
        (tmp_path / f"{name}.txt").write_text("\n===\n".join(text.format(*pair) for pair in names))
    return tmp_path


def finetune(*options):
    return main(["finetune", "train.txt", "--dev", "dev.txt", "--output", "out", "--scores", "fast", *options])


def conll_scores(output):
    return [float(line.split()[4]) for line in output.splitlines() if line.startswith(("before", "after"))]


@pytest.mark.parametrize("scores", ["bundled", "fast"])
def test_a_few_marks_are_learned_and_the_rest_is_kept(folder, capsys, scores):
    assert finetune("--scores", scores, "--max-steps", "90") == 0
    printed = capsys.readouterr()
    before, after = conll_scores(printed.out)
    assert before < after and "coverage 'links'" in printed.err and "step    90" in printed.err
    assert "Warning" not in printed.err
    shown = dict(re.findall(r"step +(\d+) .* dev score +(\S+)", printed.err))
    best = re.search(r"scorers of step (\d+) are the best", printed.err)[1]
    assert (before, after) == (float(shown["0"]), float(shown[best])) and after == max(map(float, shown.values()))
    doc = pipeline(scores="out")("Lena waved to Clara, and then Clara smiled.")
    assert sorted(texts_of(doc)) == [["Clara", "Clara"], ["waved", "smiled"]]
    assert {path.name for path in folder.iterdir()} == {"train.txt", "dev.txt", "out"}


def test_worse_scorers_come_with_a_warning(folder, capsys):
    (folder / "dev.txt").write_text(OTHER.format(*NAMES[5]))
    (folder / "train.txt").write_text(TEXT.format(*NAMES[5]))
    config = folder / "start"
    assert finetune("--coverage", "complete", "--max-steps", "1", "--output", "start") == 0
    tuning = json.loads((config / "tuning.json").read_text())
    assert tuning["calibration"] != pipeline(scores="fast").get_pipe("ilp_coref").tuning.calibration
    assert "also training data" in capsys.readouterr().err

    def spoil(nlp, scratch, **streams):
        model = nlp.get_pipe("ilp_coref_mentions").model
        model.set_param("bias", model.get_param("bias") - 100)
        nlp.to_disk(scratch / "model-best")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("spacy_ilpcoref.training.finetuning.train", spoil)
        assert finetune("--scores", "start", "--coverage", "complete") == 0
    printed = capsys.readouterr()
    before, after = conll_scores(printed.out)
    assert after < before and f"worse on the dev data than 'start', by {before - after:.2f}" in printed.err
    assert "Use them" not in printed.out


def test_training_that_only_harms_is_undone_with_a_warning(folder, capsys, monkeypatch):
    def harm(self, optimizer):
        self.model.set_param("bias", self.model.get_param("bias") - 1e6 * optimizer.learn_rate)

    monkeypatch.setattr("spacy_ilpcoref.pipeline.mentions.MentionScorer.finish_update", harm, raising=False)
    (folder / "dev.txt").write_text(OTHER.format(*NAMES[5]))
    assert finetune("--max-steps", "1") == 0
    printed = capsys.readouterr()
    before, after = conll_scores(printed.out)
    assert before == after > 0 and "step 0, which have learned nothing" in printed.err


def test_the_scheme_stays_with_the_scorers(folder):
    assert finetune("--scheme", "ontonotes", "--max-steps", "1") == 0
    assert spacy.load("out").get_pipe("ilp_coref_encoder").scheme == "ontonotes"


def test_the_result_holds_the_scorers_alone(folder):
    assert finetune("--max-steps", "1") == 0
    saved = spacy.load("out")
    assert "ilp_coref" not in saved.pipe_names and saved.config["training"]["score_weights"]["coref_pairwise_f"] == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--output", "dev.txt"], "not an empty folder"),
        (["--output", "."], "not an empty folder"),
        (["--output", "dev.txt/new/out"], "dev.txt is a file"),
        (["--scores", "nowhere"], "config.cfg is missing"),
        (["--scheme", "craft"], "know the schemes"),
        (["--dev", "absent.txt"], "cannot be read"),
        (["--dev", "lone.txt"], "no two of its mentions corefer"),
    ],
)
def test_bad_input_leaves_nothing(folder, capsys, options, message):
    (folder / "lone.txt").write_text("[a:Marta] left.")
    assert finetune(*options) == 2
    assert message in capsys.readouterr().err
    assert len(list(folder.iterdir())) == 3


def test_an_interrupted_run_leaves_nothing(folder, monkeypatch):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr("spacy_ilpcoref.training.finetuning.write_tuning", interrupt)
    assert finetune("--max-steps", "1") == 130
    assert len(list(folder.iterdir())) == 2


@pytest.mark.parametrize("scores", ["bundled", "fast"])
def test_init_config_writes_what_spacy_checks_and_trains(folder, scores):
    assert main(["init-config", "config.cfg", "--scores", scores]) == 0
    assert set(re.findall(r"source = (.*)", (folder / "config.cfg").read_text())) == {'"spacy_ilpcoref"'}
    assert main(["init-config", "config.cfg"]) == 2
    overrides = {"paths.train": "train.txt", "paths.dev": "dev.txt"}
    debug_config(folder / "config.cfg", overrides=overrides)
    debug_data(folder / "config.cfg", config_overrides=overrides)
    train("config.cfg", "out", overrides=overrides | {"training.max_steps": 90, "training.eval_frequency": 90})
    assert ["waved", "smiled"] in texts_of(pipeline(scores="out/model-best")("Lena waved to Ada, and then Ada smiled."))


def test_a_config_goes_on_from_a_folder_and_its_tuning(folder, capsys):
    assert finetune("--max-steps", "1") == main(["init-config", "config.cfg", "--scores", "out"]) == 0
    write_tuning(tuning := Tuning(decoder={"link_shift": -0.25}, threshold=0.125), folder / "out")
    overrides = {"paths.train": "train.txt", "paths.dev": "dev.txt", "training.max_steps": 1}
    train("config.cfg", "more", overrides=overrides)
    assert "last evaluation is at step 0 of 1" in capsys.readouterr().err
    assert pipeline(scores="more/model-best").get_pipe("ilp_coref").tuning == tuning
    assert main(["tune", "dev.txt", "--scores", "more/model-best", "--write"]) == 0
    assert "coverage 'links'" in capsys.readouterr().err
    assert read_tuning(folder / "more" / "model-best") == tuning
    assert offsets_of(pipeline(scores="more/model-best")("Marta sold her kayak."))
