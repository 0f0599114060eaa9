"""`spacy debug config` and `spacy debug data` accept our configs. test_training.py trains with the small ones."""

import sys

import numpy as np
import pytest
import spacy
from conftest import ROOT, letter_table, marked
from safetensors.numpy import save_file
from spacy.cli.debug_config import debug_config
from spacy.cli.debug_data import debug_data

from spacy_ilpcoref.errors import SettingError
from spacy_ilpcoref.formats.docbin import write_docs
from spacy_ilpcoref.training.table import HubTable

CONFIGS = sorted((ROOT / "configs").glob("*.cfg"))
TABLE = "initialize.components.ilp_coref_encoder.table"


def write_corpus(path):
    """spaCy takes fewer than 100 examples for an error."""
    nlp = spacy.blank("en")
    docs = [marked(nlp.make_doc, f"[a:Marta] sold [b:[a:her] {number} kayaks].") for number in range(100)]
    for token in (token for doc in docs for token in doc):
        token.tag_ = "X"
    write_docs(docs, path)
    return str(path)


def write_table(folder):
    pieces = letter_table(4).stored["pieces"]
    (folder / "vocab.txt").write_text(pieces)
    table = np.random.default_rng(0).normal(size=(pieces.count("\n") + 1, 384)).astype("f")
    save_file({"embeddings.word_embeddings.weight": table}, folder / "model.safetensors")
    return str(folder)


@pytest.fixture(params=CONFIGS, ids=lambda path: path.stem)
def config(request):
    if request.param.stem == "transformer":
        pytest.importorskip("spacy_transformers")
    return request.param


def test_debug_config_needs_no_corpus_and_no_download(config, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("spacy_ilpcoref.training.table.download_table", lambda *_, **__: pytest.fail("It downloads."))
    debug_config(config)
    assert "Config is valid" in capsys.readouterr().out


def test_debug_data_passes(config, tmp_path, request, capsys):
    settings = spacy.util.load_config(config)
    overrides = {
        f"paths.{name}": write_corpus(tmp_path / "a.spacy") for name in settings["paths"].keys() & {"train", "dev"}
    }
    if "corpus" in settings["paths"]:
        for name in settings["corpora"]["train"]["shares"]:
            write_corpus(tmp_path / f"{name}.spacy")
        overrides |= {"paths.corpus": str(tmp_path), "corpora.train.words": 700, "corpora.train.lengths": [1]}
        overrides[f"{TABLE}.name"] = write_table(tmp_path)
    if config.stem == "transformer":
        context = {"name": str(request.getfixturevalue("bert")), "hidden_width": 32, "layers": 2, "frozen_layers": 1}
        overrides |= {f"components.ilp_coref_encoder.model.context.{key}": value for key, value in context.items()}
    debug_data(config, config_overrides=overrides, silent=False)
    assert "checks passed" in capsys.readouterr().out


def test_the_table_is_fetched_when_it_is_first_used(tmp_path, monkeypatch):
    table = HubTable(str(tmp_path), width=4, lowercase=True, revision="main")
    with pytest.raises(SettingError, match=r"lacks vocab\.txt"):
        table.split("A")
    write_table(tmp_path)
    assert table.split("A") == letter_table(4).split("a")
    monkeypatch.setitem(sys.modules, "safetensors", None)
    assert table.stored["rows"].shape[1] == 4
