import string

import numpy as np
import pytest

from spacy_ilpcoref.ml.pieces import quantize

CONFIG = """
[model.accurate]
pretrained = {bert}
span_width = 16
mention_width = 16
pair_width = 16
window = 40
training_windows = 40 64
encoder_rate = 5e-3
scorer_rate = 2e-2
frozen_layers = 0
dropout = 0.0
threshold = 0.3

[model.fast]
like = model.accurate
lstm_width = 32
lstm_depth = 2

[run.teacher]
model = accurate
passages = marked
trust_found = false
steps = 80
batch_words = 60
crop_lengths = 15 35 90 200 400 700 1000
workers = 0
processes = 1
seed = 0
shares = toy-train 1

[run.student]
like = run.teacher
model = fast
trust_found = true
processes = 2
passages = teacher-accurate
shares = raw-toy 1
"""


@pytest.fixture(scope="session")
def bert(tmp_path_factory):
    """The folder of a BERT with random weights, large enough that attention and the activation matter."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    from tokenizers import BertWordPieceTokenizer

    folder = tmp_path_factory.mktemp("bert")
    letters = [prefix + letter for letter in string.ascii_lowercase for prefix in ("", "##")]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", ",", "she", "he", "it", *letters]
    sizes = {"hidden_size": 32, "intermediate_size": 48, "num_attention_heads": 4, "num_hidden_layers": 2}
    torch.manual_seed(0)
    model = transformers.BertModel(
        transformers.BertConfig(vocab_size=len(pieces), hidden_act="quick_gelu", initializer_range=0.2, **sizes)
    )
    for parameter in model.parameters():
        if parameter.ndim == 1:
            parameter.data += 0.1 * torch.randn_like(parameter)
        else:  # values that 8 bits hold exactly, so that tests can be strict
            parameter.data = torch.from_numpy(np.multiply(*quantize(parameter.data.numpy())))
    model.save_pretrained(folder)
    BertWordPieceTokenizer({piece: number for number, piece in enumerate(pieces)}).save(str(folder / "tokenizer.json"))
    return folder


@pytest.fixture(scope="session")
def distillation_config(bert):
    (path := bert / "distillation.ini").write_text(CONFIG.format(bert=bert), encoding="utf-8")
    return path
