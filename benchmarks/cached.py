"""A model's scores of a corpus, kept in results/scores so that decoders can be compared without running it again."""

import hashlib
import pickle

from common import CORPUS, RESULTS, ROOT

from spacy_ilpcoref.pipeline.inner import find_scorers
from spacy_ilpcoref.pipeline.tuning import TUNING_FILE
from spacy_ilpcoref.training.tuning import score_corpus


def scored(model, corpus):
    """They are computed anew after any change to the corpus, the weights, or the code outside `decoding`."""
    path, folder = CORPUS / f"{corpus}.spacy", find_scorers(model)
    code = [file for file in (ROOT / "spacy_ilpcoref").rglob("*") if file.suffix in (".py", ".json")]
    digest = hashlib.sha256(path.read_bytes())
    for file in [*sorted(folder.rglob("*")), *sorted(file for file in code if file.parent.name != "decoding")]:
        if file.is_file() and file.name != TUNING_FILE:
            digest.update(file.read_bytes())
    cache = RESULTS / "scores" / f"{corpus}-{digest.hexdigest()[:16]}.pickle"
    if not cache.exists():
        documents = score_corpus(model, path)
        cache.parent.mkdir(parents=True, exist_ok=True)
        cache.with_suffix(".part").write_bytes(pickle.dumps(documents))
        cache.with_suffix(".part").replace(cache)
    return pickle.loads(cache.read_bytes())
