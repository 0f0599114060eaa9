"""How well the model-labelled pronouns agree with people's: python benchmarks/agreement.py

assets/labels/gum-dev.jsonl holds passages of GUM dev that were labelled like the training passages, with no sight of
GUM's own labels. A triple is a percentage with its 95% bootstrap interval over passages.
"""

from dataclasses import replace
from itertools import accumulate

from common import CORPORA, ROOT, report, share

from spacy_ilpcoref.document import Mention
from spacy_ilpcoref.evaluation.pronouns import pronoun_results
from spacy_ilpcoref.formats.marked import NON_REFERRING
from spacy_ilpcoref.lang import packaged_language
from spacy_ilpcoref.training import corpora
from spacy_ilpcoref.training.augment import crop
from spacy_ilpcoref.training.labels import read_label_file, read_labels


def both_labellings():
    """Each passage with GUM's labels, and with the model's."""
    documents = {document.name: document for document in dict(corpora.gum(CORPORA))["gum-dev"]}
    words = {name: [word + " " * space for word, space in zip(d.words, d.spaces)] for name, d in documents.items()}
    texts = {name: "".join(spaced) for name, spaced in words.items()}
    for label in read_label_file(ROOT / "assets" / "labels" / "gum-dev.jsonl", texts):
        starts = [start - label.start for start in accumulate(map(len, words[label.name][:-1]), initial=0)]

        def word(character, starts=starts):
            return sum(start < character for start in starts)

        first, people = word(0), crop(documents[label.name], word(0), word(len(label.text)))
        marks = sorted((m for m in label.marks if m.entity != NON_REFERRING), key=lambda m: (m.start, -m.end))
        yield (
            people,
            replace(people, mentions=[Mention(word(a) - first, word(b) - first, name) for a, b, name in marks]),
        )


def main():
    english, pairs = packaged_language("en"), list(both_labellings())
    found = [[right for _, right in pronoun_results(people, model, english)] for people, model in pairs]
    confirmed = [[right for _, right in pronoun_results(model, people, english)] for people, model in pairs]
    passages = list(read_labels(ROOT / "assets" / "labels", CORPORA))
    marked = [passage.text[mark.start : mark.end].lower() for passage in passages for mark in passage.marks]
    pronouns = [word for word in marked if word in english.pronouns and word not in ("this", "that", "these", "those")]
    figures = {
        "of the pronouns that people link to a noun phrase, the model agrees": [share(found), sum(map(len, found))],
        "of those that the model links to one, people agree": [share(confirmed), sum(map(len, confirmed))],
        "labelled passages": len(passages),
        "labelled pronouns": len(pronouns),
        "of them forms of 'it' and 'they'": sum(word[:2] in ("it", "th") for word in pronouns),
    }
    report("agreement", figures)


if __name__ == "__main__":
    main()
