"""Training through spaCy's config system, and replacing a scorer."""

import io
import json
import tarfile
from random import Random

import numpy as np
import pytest
import spacy
from conftest import ROOT, TEXT, letter_table, marked, offsets_of, pipeline, texts_of
from safetensors.numpy import save_file
from spacy.cli.debug_config import debug_config
from spacy.cli.debug_data import debug_data
from spacy.cli.train import train
from spacy.language import Language
from spacy.training import Example

from spacy_ilpcoref.annotations.corpus import to_document
from spacy_ilpcoref.cli import main
from spacy_ilpcoref.errors import FormatError, ScorerError
from spacy_ilpcoref.formats.docbin import write_docs
from spacy_ilpcoref.lang import packaged_language
from spacy_ilpcoref.ml.maxent import soon_sample
from spacy_ilpcoref.pipeline.inner import BUNDLED
from spacy_ilpcoref.training import assets, augment, corpora, reproduction, tuning
from spacy_ilpcoref.training.bundle import bundle

SCORERS = ["ilp_coref_mentions", "ilp_coref_anaphoricity", "ilp_coref_entity_type", "ilp_coref_pairwise"]
STORIES = [
    "[a:Marta] sold [b:[a:her] kayak]. [a:She] misses [b:it].",
    "[a:Omar] met [c:the cook].\n[c:The cook] gave [a:him] [b:a pan].",
    "[b:The door] stuck, so [a:Ivo] kicked [b:it].",
]
LABELS = {"a": "person", "b": "object", "c": "person"}


def references(nlp):
    return [marked(nlp.make_doc, story, LABELS) for story in STORIES]


def test_every_scorer_overfits_and_reloads(tmp_path):
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("ilp_coref_encoder", config={"model": {"width": 32, "depth": 1, "table_width": 16}})
    for name in SCORERS:
        nlp.add_pipe(name, config={"model": {"width": 32}})
    nlp.add_pipe("ilp_coref", config={"scores": "upstream", "singletons": True})
    examples = [Example(nlp.make_doc(doc.text), doc) for doc in references(nlp)]
    nlp.get_pipe("ilp_coref_encoder").initialize(lambda: examples, table=letter_table(16))
    for name in SCORERS:
        nlp.get_pipe(name).initialize(lambda: examples)
    optimizer = nlp.create_optimizer()
    optimizer.learn_rate = 0.01
    recurrent = nlp.get_pipe("ilp_coref_encoder").model.get_ref("lstm_0")
    before = recurrent.get_param("U").copy()
    assert nlp.evaluate(examples)["coref_conll_f"] < 0.5
    for _ in range(80):
        nlp.update([*examples, Example.from_dict(nlp.make_doc(""), {})], sgd=optimizer)
    scores = nlp.evaluate(examples)
    for name in ("mentions_f", "anaphoricity_acc", "type_acc", "pairwise_f", "conll_f"):
        assert scores[f"coref_{name}"] == 1, name
    assert np.abs(recurrent.get_param("U") - before).max() > 0.05
    nlp.to_disk(tmp_path)
    assert offsets_of(spacy.load(tmp_path)(TEXT)) == offsets_of(examples[0].reference)
    with nlp.select_pipes(disable="ilp_coref_encoder"), pytest.raises(ScorerError, match="Put 'ilp_coref_encoder'"):
        nlp(TEXT)
    with (
        nlp.select_pipes(disable="ilp_coref_entity_type"),
        pytest.raises(ScorerError, match="Put 'ilp_coref_entity_type'"),
    ):
        nlp(TEXT)


@pytest.mark.parametrize(("config", "lang"), [("bundled", "en"), ("litbank", "en"), ("dutch", "nl")])
def test_the_configs_train(tmp_path, config, lang):
    path = ROOT / "configs" / f"{config}.cfg"
    for name in spacy.util.load_config(path)["corpora"]["train"]["shares"]:
        write_docs(references(spacy.blank(lang)), tmp_path / f"{name}.spacy")
    pieces = letter_table(4).stored["pieces"]
    (tmp_path / "vocab.txt").write_text(pieces)
    table = np.random.default_rng(0).normal(size=(pieces.count("\n") + 1, 384)).astype("f")
    save_file({"embeddings.word_embeddings.weight": table}, tmp_path / "model.safetensors")
    overrides = {
        "paths.corpus": str(tmp_path),
        "paths.dev": str(tmp_path / f"{name}.spacy"),
        "training.max_steps": 40,
        "training.eval_frequency": 40,
        "training.batcher.size": 40,
        "training.optimizer.learn_rate.warmup_steps": 5,
        "initialize.components.ilp_coref_encoder.table.name": str(tmp_path),
    }
    debug_config(path, overrides=overrides)
    debug_data(path, config_overrides=overrides | {"corpora.train.words": 3000, "corpora.train.lengths": [1]})
    train(path, tmp_path / "out", overrides=overrides | {"corpora.train.words": 500})
    bundle(tmp_path / "out" / "model-last", tmp_path / "weights")
    nlp = spacy.blank(lang)
    nlp.add_pipe("ilp_coref", config={"scores": str(tmp_path / "weights")})
    assert ["Marta", "her", "She"] in texts_of(nlp(TEXT))


@pytest.mark.parametrize("sampling", ["soon", "all"])
def test_the_papers_models_fit_and_fill_the_tables(tmp_path, sampling):
    docs = references(spacy.blank("en"))
    write_docs(docs, tmp_path / "untagged.spacy")
    for token in (token for doc in docs for token in doc):
        token.tag_ = "X"
    write_docs(docs, data := tmp_path / "data.spacy")
    overrides = {f"components.{name}.model.variance": 100.0 for name in SCORERS[1:]}
    overrides |= {
        "paths.train": str(data),
        "paths.dev": str(data),
        "components.ilp_coref_pairwise.model.sampling": sampling,
    }
    debug_config(ROOT / "configs" / "papers.cfg", overrides=overrides)
    write_docs(docs * 34, tmp_path / "many.spacy")  # spaCy takes fewer than 100 examples for an error
    debug_data(
        ROOT / "configs" / "papers.cfg", config_overrides=overrides | {"paths.train": str(tmp_path / "many.spacy")}
    )
    train(ROOT / "configs" / "papers.cfg", tmp_path, overrides=overrides)
    results = reproduction.run_systems(tuning.score_corpus(str(tmp_path / "model-last"), data, gold=True))
    # Soon's sample teaches only the pairs that closest-first meets for a true anaphor.
    assert results["ORACLE a,c" if sampling == "soon" else "ILP c,a,e trans"]["figures"]["mela"]["f"] == 1
    assert (results["COREF closest"]["anaphoricity"], results["COREF closest"]["types"]) == (1, 1)
    assert "| JOINT-ILP | 100.0 |" in "".join(reproduction.tables(results))
    with pytest.raises(ScorerError, match="--tagger"):
        tuning.score_corpus(str(tmp_path / "model-last"), tmp_path / "untagged.spacy", gold=True)


def test_soons_sampling():
    anaphor, same = np.array([1, 2, 2, 3, 3, 3]), np.array([1, 0, 0, 1, 1, 0], dtype=bool)
    assert soon_sample(anaphor, same).tolist() == [True, False, False, False, True, True]


@Language.component("test_own_scores")
def own_scores(doc):
    doc.spans["coref_mentions"] = [doc[0:1], doc[5:6], doc[7:8]]
    doc.spans["coref_mentions"].attrs.update(
        anaphoricity=[0, 0, 0], types=[[0], [0], [0]], labels=["thing"], antecedent=[0, 0], anaphor=[2, 1], pair=[5, -5]
    )
    return doc


def test_a_user_can_write_all_scores_and_hints_still_hold():
    nlp = pipeline(scores="upstream")
    nlp.add_pipe("test_own_scores", first=True)
    doc = nlp.make_doc(TEXT)
    doc._.coref.must_link(doc[1], doc[5])
    assert texts_of(nlp(doc)) == [["Marta", "it"], ["sold", "She"]]


def test_a_user_can_replace_the_mention_scorer_alone():
    nlp = spacy.blank("en")
    nlp.add_pipe("test_own_scores")
    for name in ["ilp_coref_encoder", *SCORERS[1:]]:
        config = spacy.util.load_config(BUNDLED / "config.cfg")["components"][name]
        nlp.add_pipe(config.pop("factory"), config=config).from_disk(BUNDLED / name)
    nlp.add_pipe("ilp_coref", config={"scores": "upstream"})
    assert texts_of(nlp(TEXT)) == [["Marta", "She"]]


def test_augmentation_keeps_the_clusters():
    story = "[a:Marta] hid [b:[a:her] hand-made kayak]. [c:Mr. Lee] thanked [a:her] for [b:it]."
    document = to_document(marked(spacy.blank("en"), story), "story")
    swapper = augment.Swapper("en", packaged_language("en"))
    swapped = swapper(document, Random(0), swap=True)
    assert swapped.words[0] in swapper.names["masculine"]
    assert " ".join(swapped.words[1:]) == "hid his hand - made kayak . Mrs. Lee thanked him for it ."
    last = augment.cut(document, [1], Random(0))[-1]
    assert [last.words[m.start : m.end] for m in last.mentions] == [["Mr.", "Lee"], ["her"], ["it"]]


def test_evaluate_and_tune(tmp_path, capsys):
    write_docs(
        [marked(spacy.blank("en"), "[a:Marta] sold [b:[a:her] kayak]. [c:She] misses [b:it].")], tmp_path / "a.spacy"
    )
    assert main(["evaluate", str(tmp_path / "a.spacy"), "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["scores"]["muc"]["p"] == pytest.approx(2 / 3)
    assert {k: n for k, n in report["errors"]["pronoun, 3rd person"].items() if n} == {"right": 2, "wrong link": 1}
    assert main(["tune", str(tmp_path / "a.spacy")]) == 0
    config = spacy.util.load_config_from_str("[components]\n" + capsys.readouterr().out)["components"]["ilp_coref"]
    assert pipeline(**config)(TEXT)._.coref.solution.status == "optimal"


def test_assets_are_verified(tmp_path, monkeypatch):
    monkeypatch.delenv(assets.VARIABLE, raising=False)
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as archive:
        for name in ("repo/data/a.tsv", "repo/data/b.pdf", "repo/data/../../c.tsv"):
            member = tarfile.TarInfo(name)
            member.size = 1
            archive.addfile(member, io.BytesIO(b"x"))
    source = {"url": (tmp_path / "a.tar.gz").as_uri(), "folder": "data", "files": ["*.tsv"], "sha256": "0"}
    (tmp_path / "corpora.json").write_text(json.dumps({"one": source}))
    with pytest.raises(FormatError, match="discarded"):
        list(assets.fetch(tmp_path))
    assert not list((tmp_path / "corpora").iterdir())
    (tmp_path / "right").mkdir()
    (tmp_path / "right" / "a.tsv").write_text("x")
    (tmp_path / "corpora.json").write_text(
        json.dumps({"one": source | {"sha256": assets.digest(tmp_path / "right", source)}})
    )
    list(assets.fetch(tmp_path))
    assert [path.name for path in (tmp_path / "corpora").rglob("*")] == ["one", "a.tsv"]


def test_only_allowed_documents_train_the_bundled_weights(request):
    root = request.getfixturevalue("corpora")
    assert len(list(assets.fetch(ROOT / "assets"))) == len(json.loads((ROOT / "assets" / "corpora.json").read_text()))
    names = next([d.name for d in documents] for name, documents in corpora.gum(root) if name == "gum-shippable")
    assert sorted(names) == sorted((root / "gum" / "shippable-train.ids").read_text().split())
