"""How well speakers are found: python benchmarks/speakers.py dev|test [bundled|fast|FOLDER [numpy|onnx]]

Figures are percentages. A triple is a figure with its 95% bootstrap interval over documents. The meetings are QMSum's
that train nothing, one half for each split. The books are those of LitBank's fold 0.
"""

import json
import re
import sys
from collections import Counter
from itertools import accumulate
from pathlib import Path

from accuracy import conll, resolve
from common import CORPORA, pipeline, report, share

from spacy_ilpcoref.annotations.corpus import to_doc, to_document
from spacy_ilpcoref.evaluation.gold import bare_copy
from spacy_ilpcoref.training import corpora
from spacy_ilpcoref.training.raw import is_held_out


def meetings(split):
    """Each meeting as "Speaker: words" lines, with its fillers and sound marks, and the speaker of each "I"."""
    paths = [path for path in sorted(CORPORA.glob("raw/qmsum/data/*/all/*.json")) if is_held_out(path.stem)]
    for path in paths[split == "test" :: 2]:
        text, speakers = "", {}
        for turn in json.loads(path.read_text(encoding="utf-8"))["meeting_transcripts"]:
            text += f"{turn['speaker']}: "
            for found in re.finditer(r"(?<!\S)I(?=['\s]|$)", turn["content"]):
                speakers[len(text) + found.start()] = turn["speaker"]
            text += turn["content"] + "\n"
        yield text, speakers


def first_person(nlp, split):
    """An "I" is right if its cluster's name is its turn's speaker, and wrong if that is another name."""
    names = []
    for text, speakers in meetings(split):
        doc = nlp(text)
        clusters = {start: doc.char_span(start, start + 1, alignment_mode="expand")._.coref for start in speakers}
        called = {cluster: cluster.name for cluster in set(clusters.values()) - {None}}
        names.append([(called.get(clusters[start], "I"), speaker) for start, speaker in speakers.items()])
    return {
        "named as its speaker": share([[name == speaker for name, speaker in each] for each in names]),
        "named otherwise": share([[name not in (speaker, "I") for name, speaker in each] for each in names]),
        "pronouns": sum(map(len, names)),
        "meetings": len(names),
    }


def gold_quotes(name):
    """The word offsets of a book's quotations, with the entity of each speaker."""
    path = CORPORA / "litbank-quotations" / "quotations" / "tsv" / f"{name}.ann"
    lines = path.with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    starts = list(accumulate((len(line.split()) for line in lines), initial=0))
    rows = [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]
    speakers = {row[1]: row[2] for row in rows if row[0] == "ATTRIB"}
    return {
        (starts[int(row[2])] + int(row[3]), starts[int(row[4])] + int(row[5]) + 1): speakers.get(row[1])
        for row in rows
        if row[0] == "QUOTE"
    }


def judge_quotes(key, doc):
    """For each gold quotation, whether it was found and how its speaker fares, and whether each found one is gold."""
    entities = {m.end: m.entity for m in key.mentions} | {(m.start, m.end): m.entity for m in key.mentions}

    def entity(span):
        return entities.get((span.start, span.end), entities.get(span.end))

    found, gold = {(q.span.start, q.span.end): q.speaker for q in doc._.coref.quotes}, gold_quotes(key.name)
    results = []
    for place, speaker in gold.items():
        cluster = found.get(place)
        votes = Counter(filter(None, map(entity, cluster or ())))
        is_right = bool(votes) and votes.most_common(1)[0][0] == speaker
        results.append((place in found, bool(cluster), is_right, bool(cluster) and entity(cluster.main) == speaker))
    return results, [place in gold for place in found]


def quotations(keys, docs):
    """A speaker's cluster is right if the commonest gold entity among its mentions is the gold speaker."""
    results, predicted = zip(*map(judge_quotes, keys, docs))
    found, attributed, right, main = ([[row[i] for row in book] for book in results] for i in range(4))
    return {
        "found with exact edges": share(found),
        "of those found, gold": share(predicted),
        "given a speaker": share(attributed),
        "right cluster": share(right),
        "right cluster, of those given one": share([[row[2] for row in book if row[1]] for book in results]),
        "right main mention": share(main),
        "quotations": sum(map(len, results)),
    }


def main(split, scores="bundled", runtime="numpy"):
    on, off = (pipeline(scores=scores, runtime=runtime, speakers=flag, singletons=True) for flag in (True, False))
    default = pipeline(scores=scores, runtime=runtime)
    books, gum = dict(corpora.litbank(CORPORA))[f"litbank-{split}"], dict(corpora.gum(CORPORA))[f"gum-{split}"]
    docs = list(on.pipe(bare_copy(to_doc(key, on.vocab)) for key in books))
    resolved = [(key, to_document(doc, key.name)) for key, doc in zip(books, docs)]
    figures = {
        '"I" in meetings': first_person(default, split),
        "LitBank's quotations": quotations(books, docs),
        "LitBank, CoNLL F1 with and without speakers": [conll(resolved), conll(resolve(off, books))],
        "GUM, CoNLL F1 with and without speakers": [conll(resolve(nlp, gum)) for nlp in (on, off)],
    }
    report(f"speakers-{split}-{Path(scores).name}", figures)


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in ("dev", "test"):
        sys.exit(__doc__)
    main(*sys.argv[1:])
