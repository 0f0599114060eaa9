"""Every encoder behind the one interface, and what the scorers do when its vectors are missing or another's."""

import numpy as np
import pytest
import spacy
from conftest import ROOT, TEXT, letter_table, marked, offsets_of
from spacy.training import Example

from spacy_ilpcoref.errors import ScorerError, SettingError
from spacy_ilpcoref.pipeline.workspace import workspace_of

WIDTH = 32
ENCODER = "ilp_coref_encoder"
SCORERS = ["ilp_coref_mentions", "ilp_coref_anaphoricity", "ilp_coref_entity_type", "ilp_coref_pairwise"]
STORIES = ["[a:Marta] sold [b:[a:her] kayak]. [a:She] misses [b:it].", "[b:The door] stuck, so [a:Ivo] kicked [b:it]."]
RECURRENT = {"@architectures": "spacy-ilpcoref.Encoder.v1", "width": WIDTH, "depth": 1, "table_width": 16}


@pytest.fixture(scope="module")
def transformer(tmp_path_factory):
    """The config of a layer over a tiny BERT with random weights."""
    pytest.importorskip("spacy_transformers")
    import torch
    import transformers

    folder, pieces = tmp_path_factory.mktemp("bert"), letter_table(4).stored["pieces"].split("\n")
    vocab = {piece: number for number, piece in enumerate(["[PAD]", "[CLS]", "[SEP]", "[MASK]", *pieces])}
    (folder / "vocab.txt").write_text("\n".join(vocab))
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    torch.manual_seed(0)
    transformers.BertModel(transformers.BertConfig(vocab_size=len(vocab), **sizes)).save_pretrained(folder)
    settings = {"name": str(folder), "width": WIDTH, "hidden_width": 16, "layers": 2, "frozen_layers": 1}
    return {"@architectures": "spacy-ilpcoref.Transformer.v1", "rate_factor": 0.5, **settings}


@pytest.fixture(params=["recurrent", "hugging face", "recurrent over hugging face"])
def architecture(request):
    if request.param == "recurrent":
        return RECURRENT
    layer = request.getfixturevalue("transformer")
    if request.param == "hugging face":
        return {"@architectures": "spacy-ilpcoref.HuggingFaceEncoder.v1", "transformer": layer}
    return RECURRENT | {"context": layer}


def untrained(architecture=RECURRENT, seed=0):
    spacy.util.fix_random_seed(seed)
    nlp = spacy.blank("en")
    nlp.add_pipe(ENCODER, config={"model": architecture})
    for name in SCORERS:
        nlp.add_pipe(name, config={"model": {"width": WIDTH}})
    nlp.add_pipe("ilp_coref", config={"scores": "upstream"})
    examples = [Example(nlp.make_doc(doc.text), doc) for doc in (marked(nlp.make_doc, story) for story in STORIES)]
    nlp.get_pipe(ENCODER).initialize(lambda: examples, table=letter_table(16))
    for name in SCORERS:
        nlp.get_pipe(name).initialize(lambda: examples)
    optimizer = nlp.create_optimizer()
    optimizer.learn_rate = 0.01
    return nlp, examples, optimizer


def weights(nlp):
    """Read from the model itself, since the component would first finish a step that it still owed."""
    nodes = nlp.get_pipe(ENCODER).model.walk()
    return np.concatenate([node.get_param(name).ravel() for node in nodes for name in node.param_names])


def test_an_encoding_does_not_depend_on_the_batch(architecture):
    nlp = untrained(architecture)[0]
    texts, encoder = [TEXT, "", "Rain fell."], nlp.get_pipe(ENCODER)
    together = list(encoder.pipe(map(nlp.make_doc, texts)))
    for doc in together[::2]:
        batched, alone = workspace_of(doc).encoding, workspace_of(encoder(nlp.make_doc(doc.text))).encoding
        assert batched.vectors.shape == (len(doc), WIDTH) and not doc.tensor.size
        assert np.linalg.norm(batched.lexical, axis=1) == pytest.approx(1, abs=1e-3)
        assert batched.vectors == pytest.approx(alone.vectors, abs=1e-4)


def test_each_encoder_overfits_and_reloads(architecture, tmp_path):
    nlp, examples, optimizer = untrained(architecture)
    assert nlp.evaluate(examples)["coref_conll_f"] < 0.7
    for _ in range(80):
        nlp.update(examples, sgd=optimizer)
    nlp.to_disk(tmp_path)
    assert offsets_of(spacy.load(tmp_path)(TEXT)) == offsets_of(nlp(TEXT)) == offsets_of(examples[0].reference)


def test_only_the_unfrozen_layers_of_a_transformer_learn(transformer):
    architecture = {"@architectures": "spacy-ilpcoref.HuggingFaceEncoder.v1", "transformer": transformer}
    nlp, examples, optimizer = untrained(architecture)
    network = nlp.get_pipe(ENCODER).model.get_ref("transformer").get_ref("transformer").transformer
    before = [layer.output.dense.weight.clone() for layer in network.encoder.layer]
    nlp.update(examples, sgd=optimizer)
    assert [layer.output.dense.weight.equal(old) for layer, old in zip(network.encoder.layer, before)] == [True, False]


def test_a_wrong_width_of_the_transformer_is_named(transformer):
    with pytest.raises(SettingError, match="16 wide"):
        untrained(RECURRENT | {"context": transformer | {"hidden_width": 24}})


def test_the_gradient_is_applied_in_the_step_that_made_it():
    nlp, examples, optimizer = untrained()
    before = weights(nlp)
    nlp.update(examples, sgd=optimizer)
    after = weights(nlp)
    assert np.abs(after - before).max() > 0.005

    nlp, examples, optimizer = untrained()  # the order of calls in `spacy train`
    nlp.update(examples, sgd=False)
    assert (weights(nlp) == before).all()
    for name in (ENCODER, *SCORERS):
        nlp.get_pipe(name).finish_update(optimizer)
    assert weights(nlp) == pytest.approx(after)


def test_the_encoder_learns_beside_a_frozen_scorer():
    nlp, examples, optimizer = untrained()
    before = weights(nlp)
    nlp.update(examples, sgd=optimizer, exclude=SCORERS[-1:])
    assert np.abs(weights(nlp) - before).max() > 0.005


def test_a_scorer_refuses_another_encoders_vectors():
    (nlp, examples, optimizer), other = untrained(), untrained(seed=1)[0]
    nlp.update(examples, sgd=optimizer)
    with pytest.raises(ScorerError, match="another encoder"):
        nlp.get_pipe(SCORERS[0])(other.get_pipe(ENCODER)(nlp.make_doc(TEXT)))


def test_a_released_scorer_refuses_a_new_encoder():
    released = spacy.load(ROOT / "tests" / "release" / "fixtures" / "upstream")
    encoder = spacy.blank("en").add_pipe(ENCODER, config={"model": released.get_pipe_config(ENCODER)["model"]})
    encoder.initialize(list, table=released.get_pipe(ENCODER).model.attrs["table"])
    with pytest.raises(ScorerError, match="another encoder"):
        released.get_pipe(SCORERS[0])(encoder(released.make_doc(TEXT)))


def test_a_scorer_refuses_to_run_without_vectors():
    nlp, examples, optimizer = untrained()
    with pytest.raises(ScorerError, match="annotating_components"):
        nlp.update(examples, sgd=optimizer, exclude=[ENCODER])
    doc = nlp.get_pipe(ENCODER)(nlp.make_doc(TEXT))
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[2:4])
    with pytest.raises(ScorerError, match="no change of tokens"):
        nlp.get_pipe(SCORERS[0])(doc)
