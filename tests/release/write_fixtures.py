"""Writes the folder `fixtures`, with the code of release 0.1.0. Its files must never be written by later code.

git worktree add ../release ed660f5
PYTHONPATH=../release python tests/release/write_fixtures.py
"""

import argparse
import dataclasses
import inspect
import json
import os
import re
import shutil
from importlib import import_module
from pathlib import Path

import numpy as np
import spacy
from spacy.tokens import DocBin
from spacy.training import Example

from spacy_ilpcoref import cli
from spacy_ilpcoref.annotations import extension, record, resolved
from spacy_ilpcoref.decoding.explanation import Explanation
from spacy_ilpcoref.ml.pieces import PieceTable
from spacy_ilpcoref.pipeline import scorers

FOLDER = Path(__file__).parent / "fixtures"
SCORERS = ["ilp_coref_mentions", "ilp_coref_anaphoricity", "ilp_coref_entity_type", "ilp_coref_pairwise"]
STORIES = {
    "Marta sold her kayak. She misses it.": {"person": [(0, 1), (2, 3), (5, 6)], "object": [(2, 4), (7, 8)]},
    "The door stuck, so Ivo kicked it.": {"object": [(0, 2), (7, 8)], "person": [(5, 6)]},
    '"I like the shed," Omar said. He built it.': {"person": [(1, 2), (7, 8), (10, 11)], "place": [(3, 5), (12, 13)]},
}


def train():
    """Tiny scorers that know the stories by heart, with `ilp_coref` after them."""
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("ilp_coref_encoder", config={"model": {"width": 16, "depth": 1, "table_width": 8}})
    for name in SCORERS:
        sizes = {"width": 16, "hidden_width": 8} | ({"mention_width": 8} if name == SCORERS[-1] else {})
        nlp.add_pipe(name, config={"model": sizes})
    examples = []
    for text, clusters in STORIES.items():
        doc = nlp.make_doc(text)
        for number, (label, spans) in enumerate(clusters.items(), 1):
            doc.spans[f"coref_clusters_{number}"] = [spacy.tokens.Span(doc, *span, label) for span in spans]
        examples.append(Example(nlp.make_doc(text), doc))
    pieces = ["[UNK]", ".", *(prefix + letter for letter in "abcdefghijklmnopqrstuvwxyz" for prefix in ("", "##"))]
    table = PieceTable.build(pieces, np.random.normal(size=(len(pieces), 8)), width=8, lowercase=True)
    nlp.get_pipe("ilp_coref_encoder").initialize(lambda: examples, table=table)
    for name in SCORERS:
        nlp.get_pipe(name).initialize(lambda: examples)
    optimizer = nlp.create_optimizer()
    optimizer.learn_rate = 0.01
    for _ in range(150):
        nlp.update(examples, sgd=optimizer)
    nlp.add_pipe("ilp_coref", config={"scores": "upstream"})
    return nlp


def described(doc):
    coref = doc._.coref
    return {
        "text": doc.text,
        "clusters": [[[span.start, span.end, span.label_] for span in cluster] for cluster in coref.clusters],
        "confidences": [value for cluster in coref.clusters for value in cluster.confidences],
        "solution": dataclasses.asdict(coref.solution),
    }


def hinted(nlp):
    first, second, third = map(nlp.make_doc, STORIES)
    first._.coref.cannot_link(first[0], first[5])
    first._.coref.fix(first[2:4], label="place", number="singular")
    second._.coref.must_link(second[5], second[7])
    second._.coref.bound_entities(least=2, most=2)
    third._.coref.set_speaker(third[0:7], "Omar")
    return [first, second, third, nlp.make_doc("")]


def write_stored():
    trained = train()
    trained.to_disk("upstream")
    trained.remove_pipe("ilp_coref")
    trained.to_disk("scorers", exclude=["tokenizer", "vocab"])
    scorers.BUNDLED = Path("scorers")  # so that the pipeline is saved as one with the bundled weights is, but small
    nlp = spacy.blank("en")
    nlp.add_pipe("ilp_coref", config={"keep_scores": True, "aliases": [["IBM", "Big Blue"]]})
    nlp.to_disk("pipeline")
    Path("component.bytes").write_bytes(nlp.get_pipe("ilp_coref").to_bytes())
    docs = list(nlp.pipe(hinted(nlp)))
    DocBin(docs=docs, store_user_data=True).to_disk("docs.spacy")
    plain = list(nlp.pipe(STORIES))
    ranks = [doc._.coref.kept_scores()[0].rank.round(3).tolist() for doc in plain]
    return {"plain": list(map(described, plain)), "ranks": ranks, "hinted": list(map(described, docs))}


def parameters(function):
    """The names in order. Those of a keyword-only parameter end in "=", and those of an optional one in "?"."""
    found = inspect.signature(function).parameters.values()
    return [
        p.name + "=" * (p.kind == p.KEYWORD_ONLY) + "?" * (p.default is not p.empty)
        for p in found
        if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
    ]


def members(kind):
    names = [name for name in (*vars(kind), *getattr(kind, "__annotations__", ())) if not name.startswith("_")]
    return {name: parameters(m) if inspect.isfunction(m := getattr(kind, name, None)) else None for name in names}


def interface():
    package, nlp = Path(cli.__file__).parents[1], spacy.blank("en")
    paths = [path.relative_to(package.parent).with_suffix("") for path in sorted(package.rglob("*.py"))]
    names = {}
    for module in map(import_module, (f"spacy_ilpcoref.{name}" for name in ("decoding", "metrics", "errors"))):
        for name in getattr(module, "__all__", [name for name in vars(module) if name.endswith("Error")]):
            value = getattr(module, name)
            signature = None if name.endswith("Error") else parameters(value)
            names[f"{module.__name__}:{name}"] = [signature, members(value) if inspect.isclass(value) else {}]
    views = (extension.Coref, extension.Cluster, record.SolutionReport, resolved.Replacement, Explanation)
    flags = {}
    for name in cli.COMMANDS:
        parser = argparse.ArgumentParser()
        import_module(f"spacy_ilpcoref.cli.{name}").add_arguments(parser)
        flags[name] = sorted(set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", parser.format_help())))
    return {
        "modules": [".".join(path.parts).removesuffix(".__init__") for path in paths if path.name != "__main__"],
        "names": names,
        "views": {kind.__name__: members(kind) for kind in views},
        "factories": {
            name: nlp.get_factory_meta(name).default_config
            for name in spacy.registry.factories.get_all()
            if "ilp_coref" in name
        },
        "registered": {
            f"{section}:{name}": parameters(function)
            for section in ("architectures", "misc", "readers", "scorers")
            for name, function in getattr(spacy.registry, section).get_all().items()
            if name.startswith("spacy-ilpcoref.")
        },
        "flags": flags,
    }


if __name__ == "__main__":
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    os.chdir(FOLDER)
    Path("results.json").write_text(json.dumps(write_stored()) + "\n")
    Path("interface.json").write_text(json.dumps(interface(), indent=1) + "\n")
