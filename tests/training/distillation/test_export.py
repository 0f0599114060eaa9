"""The numpy and ONNX forward passes against PyTorch's, on tiny random weights."""

import pickle

import numpy as np
import pytest
import spacy
from conftest import pipeline

from spacy_ilpcoref.errors import SettingError
from spacy_ilpcoref.lang import packaged_language
from spacy_ilpcoref.ml.bert_encoder import Runtime
from spacy_ilpcoref.ml.encoding import EncoderInput
from spacy_ilpcoref.pipeline.workspace import workspace_of
from spacy_ilpcoref.text.words import words_of

torch = pytest.importorskip("torch")

from spacy_ilpcoref.document import Document, Mention  # noqa: E402
from spacy_ilpcoref.training.distillation.batches import mention_batch, room  # noqa: E402
from spacy_ilpcoref.training.distillation.export import to_pipeline  # noqa: E402
from spacy_ilpcoref.training.distillation.passages import Coverage, Origin, Passage  # noqa: E402
from spacy_ilpcoref.training.distillation.recipes import new_learner  # noqa: E402
from spacy_ilpcoref.training.distillation.scorers import on_device  # noqa: E402

ENGLISH = packaged_language("en")
TEXT = 'Marta sold her kayak to Tom. "I miss it," she said. He laughed, and then Tom paddled it across the bay.'


def error(ours, theirs):
    theirs = theirs.detach().numpy()
    return np.linalg.norm(ours - theirs) / np.linalg.norm(theirs - theirs.mean(axis=0))


@pytest.mark.parametrize(("runtime", "tolerance"), [("numpy", 1e-4), ("onnx", 0.06)])
def test_the_encoder_is_hugging_faces_bert(bert, distillation_config, runtime, tolerance):
    from transformers import BertModel

    if runtime == "onnx":
        pytest.importorskip("onnxruntime")
    learner = new_learner(distillation_config, "accurate")
    model = to_pipeline(learner, ENGLISH).get_pipe("ilp_coref_encoder").model
    model.attrs["runtime"] = Runtime(runtime)
    texts = [["she", "a", "it", "."], [], list("abcdefghijklmnopq")]
    inputs = EncoderInput([words_of(text, [True] * len(text), None) for text in texts], [0, 0, 0])
    reference, (first, last) = BertModel.from_pretrained(bert).eval(), learner.table.window_ends()
    ids = [[first, *(learner.table.split(word)[0] for word in text), last] for text in texts if text]
    expected = torch.cat([reference(torch.tensor([row])).last_hidden_state[0, 1:-1] for row in ids])
    assert error(model.predict(inputs).vectors, expected) < tolerance


@pytest.mark.parametrize("name", ["accurate", "fast"])
def test_exported_scorers_give_the_scores_of_their_twins(distillation_config, tmp_path, name):
    torch.manual_seed(0)
    learner = new_learner(distillation_config, name)
    twin = learner.model.eval()
    twin.spans.bias.data[:2] = 0.0
    if name == "accurate":
        twin.encoder.bfloat16 = False
        torch.nn.init.normal_(twin.encoder.hints.weight, std=0.2)
    to_pipeline(learner, ENGLISH).to_disk(tmp_path / "scorers")
    nlp = spacy.load(tmp_path / "scorers")
    doc = nlp(TEXT)
    space, attrs = workspace_of(doc), doc.spans["coref_mentions"].attrs
    words, mentions = space.words, space.mentions(doc, ENGLISH)
    assert len(mentions) > 3

    vectors, lexical = twin.encoder(on_device(twin.encoder.read([words], [0], 40), "cpu"), len(words))
    spans, heads = twin.spans(vectors, on_device(room([words]), "cpu"))
    marks = [Mention(span.start, span.end, "") for span in doc.spans["coref_mentions"]]
    document = Document("", words.texts, [True] * len(words), [False] * len(words), mentions=marks)
    passage = Passage(document, [Origin.MARKED] * len(marks), Coverage.COMPLETE)
    batch = on_device(mention_batch([passage], [mentions], trust_found=True), "cpu")
    logits = twin.score_mentions(vectors, lexical, batch)
    ours = nlp.get_pipe("ilp_coref_mentions").model.predict(([words], space.encoding))
    for values, expected in (
        (space.encoding.vectors, vectors),
        (ours.spans[:3, :4], spans[:3, :4]),
        (ours.heads, heads),
        (attrs["rank"], logits.rank),
        (attrs["pair"], logits.pair),
        (attrs["types"], logits.types.log_softmax(1)),
        (attrs["anaphoricity"], logits.anaphoricity.diff()[:, 0]),
        (attrs["attributes"]["number"], logits.attributes[:, 3:5].softmax(1)),
    ):
        assert error(values, expected) < 1e-3


def test_saved_weights_run_on_the_runtime_that_is_asked_for(distillation_config, tmp_path):
    pytest.importorskip("onnxruntime")
    for name in ("accurate", "fast"):
        to_pipeline(new_learner(distillation_config, name), ENGLISH).to_disk(tmp_path / name)
    nlp = pipeline(scores=str(tmp_path / "accurate"), runtime="onnx", keep_scores=True)
    nlp(TEXT)
    nlp.to_disk(tmp_path / "saved")
    on_numpy = spacy.load(tmp_path / "saved", config={"components.ilp_coref.runtime": "numpy"})
    runtimes = []
    for loaded in (pickle.loads(pickle.dumps(nlp)), spacy.load(tmp_path / "saved"), on_numpy):
        attrs = loaded.get_pipe("ilp_coref")._inner.components["ilp_coref_encoder"].model.attrs
        runtimes.append(type(attrs["runtime"].layers(attrs["weights"])).__name__)
    assert runtimes == ["OnnxLayers", "OnnxLayers", "NumpyLayers"]
    with pytest.raises(SettingError, match="another encoder"):
        pipeline(scores=str(tmp_path / "fast"), runtime="onnx")(TEXT)
    with pytest.raises(SettingError, match="'numpy', 'onnx'"):
        pipeline(runtime="cuda")


def test_rows_with_padding_give_what_windows_end_to_end_give(distillation_config):
    encoder = new_learner(distillation_config, "accurate").model.encoder.eval()
    encoder.bfloat16 = False
    texts = [words_of(list(text), [True] * len(text), None) for text in ("abc", "abcdefghijklmnopq", "ba")]
    packed = on_device(encoder.read(texts, [0, 0, 0], 40), "cpu")
    states = torch.randn(len(packed.slots), encoder.width)
    results = (way(states, packed, encoder.blocks) for way in (encoder._in_rows, encoder._end_to_end))
    assert torch.allclose(*results, atol=1e-4)
