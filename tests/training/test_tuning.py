"""Fitting the decoder's weights, and storing the solver's effort with them."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
import spacy
from conftest import ROOT, marked, pipeline
from decoding.random_programs import random_scores

from spacy_ilpcoref.annotations.clusters import Member
from spacy_ilpcoref.cli import main
from spacy_ilpcoref.decoding import Facts
from spacy_ilpcoref.formats.docbin import write_docs
from spacy_ilpcoref.pipeline.decoders import joint
from spacy_ilpcoref.training import tuning
from spacy_ilpcoref.training.tuning import EFFORTS, Scored, decode, judge, tune


def two_mentions(rank, *, agree, corefer):
    numbers = np.array([[1.0, 0.0], [1.0, 0.0] if agree else [0.0, 1.0]])
    scores = replace(random_scores(0, 2), anaphoricity=np.zeros(2), types=np.zeros((2, 2)), pair=np.array([-1.5]))
    scores = replace(scores, rank=np.array([rank]), attributes={"number": numbers})
    one, other = Member(0, 1, ""), Member(1, 2, "")
    return Scored("", scores, Facts(), [[one, other]] if corefer else [[one], [other]])


@pytest.mark.parametrize("informative", [True, False])
def test_an_attribute_gets_a_weight_only_if_the_data_speaks_for_it(informative):
    documents = [two_mentions(0.8, agree=agree, corefer=agree or not informative) for agree in (True, False)] * 10
    fitted = tune([documents], lambda line: None)
    assert (fitted["number_weight"] > 0, fitted["gender_weight"]) == (informative, 0)
    assert judge(documents, decode(documents, joint(**fitted))).f1() == 1


def test_weights_that_gain_only_at_the_low_effort_of_the_search_are_not_kept(monkeypatch):
    documents = [two_mentions(0.8, agree=agree, corefer=agree) for agree in (True, False)] * 10
    assert tune([documents], lambda line: None, start=EFFORTS["high"])["number_weight"] > 0

    def deaf_at_high_effort(settings):
        return joint(**settings) if settings["max_full"] == EFFORTS["low"]["max_full"] else joint()

    monkeypatch.setattr(tuning, "_joint", deaf_at_high_effort)
    assert tune([documents], lambda line: None, start=EFFORTS["high"])["number_weight"] == 0


def test_the_effort_is_stored_with_the_scorers(tmp_path, capsys):
    scorers = str(shutil.copytree(ROOT / "tests" / "release" / "fixtures" / "scorers", tmp_path / "scorers"))
    write_docs([marked(spacy.blank("en"), "[a:Marta] sold [b:a kayak]. [a:She] misses [b:it].")], tmp_path / "a.spacy")
    command = ["tune", str(tmp_path / "a.spacy"), "--scores", scorers, "--write"]
    assert not main([*command, "--effort", "high"]) and not main(command)
    decoder = pipeline(scores=scorers, decoder={"max_component": 5}).get_pipe("ilp_coref").decoder
    assert (decoder.max_full, decoder.contraction, decoder.max_component) == (50, 0.9, 5)
    assert main([*command, "--effort", "most"]) == 2
    assert "['low', 'high']" in capsys.readouterr().err
