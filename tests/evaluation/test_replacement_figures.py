import json
import shutil

import pytest
import spacy
from conftest import ROOT, marked

from spacy_ilpcoref.annotations.corpus import to_doc, to_document
from spacy_ilpcoref.cli import main
from spacy_ilpcoref.evaluation.replacements import Outcome, by_pronoun, outcomes
from spacy_ilpcoref.formats.conllu import read_conllu
from spacy_ilpcoref.pipeline.tuning import read_tuning
from spacy_ilpcoref.training import replacements
from spacy_ilpcoref.training.replacements import lowest_threshold

NLP = spacy.blank("en")


def test_precision_and_reach():
    key = marked(NLP, "[a:Ana] met [b:Bo]. [a:She] gave [b:him] [c:a hat]. [c:It] fit. [d:It] poured. [e:They] won.")
    doc = marked(NLP, "[a:Ana] met Bo. [a:She] gave [a:him] [c:a hat]. It fit. [c:It] poured. They won.")
    found = by_pronoun(list(outcomes(key, doc)))
    assert found["all"] == {"replaced": 3, "right": 1, "pronouns": 3, "precision": 1 / 3, "reach": 1 / 3}
    assert [found[kind]["precision"] for kind in ("she", "he", "it")] == [1, 0, 0] and "they" not in found


def test_split_antecedents_are_read_and_survive_a_doc(tmp_path):
    misc = {"Ana": "Entity=(e1)", "met": "_", "Bo": "Entity=(e2)", "they": "Entity=(e3)|SplitAnte=e1<e3,e2<e3"}
    rows = ("\t".join([str(n), word, *"_______", marks]) for n, (word, marks) in enumerate(misc.items(), 1))
    (tmp_path / "a.conllu").write_text("\n".join(rows) + "\n")
    doc = to_doc(next(read_conllu(tmp_path / "a.conllu")), NLP.vocab)
    assert [part.name for part in doc[3]._.coref.parts] == ["Ana", "Bo"]
    assert to_document(doc, "a").parts == {"2": ["0", "1"]}
    assert [outcome.is_right for outcome in outcomes(doc, doc)] == [True]


@pytest.mark.parametrize(("precision", "threshold"), [(0.5, 0.5), (0.7, 0.61), (0.99, 0.81)])
def test_the_threshold_is_the_lowest_that_reaches_the_precision(precision, threshold):
    rows = [(0.55, False), (0.6, False), (0.7, True), (0.75, True), (0.8, False), (0.9, True)]
    found = [Outcome("it", True, confidence, True, is_right) for confidence, is_right in rows]
    assert lowest_threshold([found], precision) == threshold


def test_the_commands_fit_and_report(tmp_path, capsys):
    scorers = shutil.copytree(ROOT / "spacy_ilpcoref" / "weights" / "bundled", tmp_path / "scorers")
    before, corpus = read_tuning(scorers), tmp_path / "dev.marked"
    corpus.write_text("[a:Marta] sold [b:a kayak]. [a:She] misses [b:it].\n===\n[a:Tom] said [a:he] was late.")
    command = ["tune-replacements", str(corpus), "--scores", str(scorers), "--write"]
    assert main([*command, "--precision", "90"]) == 2 and read_tuning(scorers) == before
    assert main(command) == 0 and "chosen" in capsys.readouterr().out
    after = read_tuning(scorers)
    assert (after.decoder, after.threshold) == (before.decoder, 0.5) and after.naming != before.naming
    assert main(["evaluate", str(corpus), "--model", str(scorers), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["replacements"]["all"]["pronouns"] == 3


def test_a_held_out_corpus_chooses_the_threshold_and_fits_no_weight(tmp_path, monkeypatch):
    corpus, other = tmp_path / "dev.marked", tmp_path / "other.marked"
    corpus.write_text("[a:Tom] said [a:he] was late.")
    other.write_text("[a:Ana] said [b:she] had met [b:Eva].")
    judged = []
    monkeypatch.setattr(replacements, "lowest_threshold", lambda found, _: judged.append(found[0][0].pronoun) or 0.5)
    plain, checked = (replacements.fit("fast", [corpus], print, held_out=held_out) for held_out in (None, other))
    assert judged == ["he", "she"] and checked.naming == plain.naming
