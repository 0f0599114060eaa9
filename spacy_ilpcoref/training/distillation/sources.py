"""Every corpus that trains the shipped weights, as passages in a training and a development split."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from random import Random

import spacy
from spacy.language import Language

from ...annotations.corpus import to_document
from ...document import Document, Mention
from ...evaluation.probes import read_gap
from ...formats.files import read_text
from ...formats.marked import NON_REFERRING, Mark, split_texts, unmark
from ...lang import packaged_language
from .. import corpora, raw
from ..augment import Swapper, retokenize
from ..labels import read_labels
from ..tne import training_articles
from .passages import Coverage, Origin, Passage

Sets = Iterator[tuple[str, list[Passage]]]
_MOST_WORDS = {"qmsum": 700_000, "contracts": 350_000, "vetclaims": 150_000}  # these repeat themselves
_FICTION = ("books", "squality")
_RAW_LENGTHS = (40, 200, 450, 900, 900, 900)


@cache
def _english() -> Language:
    return spacy.blank("en")


def marked_passage(name: str, text: str, marks: Iterable[Mark], coverage: Coverage, scheme: str = "gum") -> Passage:
    """Tokenize a text in which each line starts a sentence. A mark that fits no tokens is left out."""
    doc = _english().make_doc(text)
    document = replace(to_document(doc, name), scheme=scheme)
    starts, ends, position = {}, {}, 0
    for index, word in enumerate(document.words):
        start = text.index(word, position)
        document.sentence_starts[index] |= "\n" in text[position:start]
        position = start + len(word)
        starts[start], ends[position] = index, index + 1
    mentions = [
        Mention(starts[start], end, f"{entity}{start}" if entity == NON_REFERRING else entity)
        for start, stop, entity in marks
        if start in starts and (end := ends.get(stop) or (ends.get(stop + 1) if text[stop:][:1] == "." else None))
    ]
    return Passage(document, [], coverage).with_mentions((mention, Origin.MARKED) for mention in mentions)


def _split(name: str, passages: Iterable[Passage], key: Callable[[str], str] = str) -> Sets:
    sets: dict[bool, list[Passage]] = {False: [], True: []}
    for passage in passages:
        sets[raw.is_held_out(key(passage.document.name))].append(passage)
    yield f"{name}-train", sets[False]
    yield f"{name}-dev", sets[True]


def _gold(root: Path) -> Sets:
    """Training documents come twice: in the corpus's words, and split at hyphens as spaCy would."""
    found = dict(corpora.gum(root)) | dict(corpora.litbank(root))
    split = cache(lambda word: [token.text for token in _english().make_doc(word)])
    training = {"gum": "gum-shippable", "ontogum": "gum-shippable-ontonotes", "litbank": "litbank-train-gum-types"}
    for name, key in training.items():
        documents = [replace(document, syntax=[]) for document in found[key]]
        for suffix, chosen in (
            ("train", documents + [retokenize(document, split) for document in documents]),
            ("dev", found[f"{name}-dev"]),
        ):
            yield f"{name}-{suffix}", [_complete(document) for document in chosen]


def _complete(document: Document) -> Passage:
    return Passage(document, [], Coverage.COMPLETE).with_mentions((m, Origin.MARKED) for m in document.mentions)


def _written(assets: Path) -> Iterator[Passage]:
    for path in sorted((assets / "written").glob("*.txt")):
        for number, marked in enumerate(split_texts(read_text(path)), 1):
            text, marks = unmark(marked, f"{path}, text {number}")
            # GUM links a generic "you" or "we" to the next one, so these are unknown and not unlinked.
            marks = [m for m in marks if m.entity != NON_REFERRING or text[m.start : m.end].lower()[:2] in ("it", "th")]
            yield marked_passage(f"{path.stem}:{number}", text, marks, Coverage.ENTITIES)


def _labelled(assets: Path, root: Path) -> Iterator[Passage]:
    for label in read_labels(assets / "labels", root):
        yield marked_passage(f"{label.name}:{label.source}:{label.start}", label.text, label.marks, Coverage.PRONOUNS)


def _gap(root: Path) -> Iterator[Passage]:
    for number, row in enumerate(read_gap(root / "gap" / "gap-development.tsv")):
        names = [Mark(*place, "pronoun" if right else f"other{n}") for n, (place, right) in enumerate(row.names)]
        yield marked_passage(f"gap:{number}", row.text, [Mark(*row.pronoun, "pronoun"), *names], Coverage.LINKS)


def _tne(root: Path) -> Iterator[Passage]:
    for article in training_articles(root / "tne"):
        yield marked_passage(f"tne:{article.name}", article.text, article.marks, Coverage.LINKS)


def _winogrande(root: Path, split: str) -> Iterator[Passage]:
    """The blank becomes a pronoun. Two people get names of its gender, so that only the sense decides."""
    language = packaged_language("en")
    assert language is not None
    names, random = Swapper("en", language).names, Random(0)
    for row in map(json.loads, read_text(root / "winogrande" / "data" / f"{split}.jsonl").splitlines()):
        text, options = row["sentence"], [row["option1"], row["option2"]]
        if re.search(r"(?i)\bthe _(?!\w|')", text) and all(option.islower() for option in options):
            plural = re.search(r"_ (were|are|have)\b", text)
            pronoun = "they" if plural else "it"
            if any(option.endswith("s") != bool(plural) for option in options):
                continue
        elif all(option.istitle() and " " not in option for option in options):
            female, male = (bool(re.search(rf"(?i)\b({words})\b", text)) for words in ("she|her", "he|him|his"))
            gender = "feminine" if female or (not male and random.random() < 0.5) else "masculine"
            fresh = dict(zip(options, random.sample(names[gender], 2)))
            text = re.sub(r"\w+", lambda word, fresh=fresh: fresh.get(word[0], word[0]), text)  # type: ignore[misc]
            options, pronoun = list(fresh.values()), "she" if gender == "feminine" else "he"
        else:
            continue
        blank = re.search(r"(?i)(?:\bthe )?_(?= [a-z])", text)
        found = [re.search(rf"(?i)(?:\b(?:the|an?|his|her|my) )?\b{re.escape(option)}\b", text) for option in options]
        if blank is None or len(found) != 2 or not all(match and match.end() <= blank.start() for match in found):
            continue
        before = text[: blank.start()]
        text = before + (pronoun.title() if before.rstrip().endswith(".") else pronoun) + text[blank.end() :]
        marks = [Mark(*match.span(), str(number)) for number, match in enumerate(found, 1) if match]
        marks.append(Mark(len(before), len(before) + len(pronoun), row["answer"]))
        yield marked_passage(f"winogrande:{row['qID']}", text, marks, Coverage.LINKS)


def _unlabelled(root: Path, source: str) -> list[Passage]:
    """Passages of mixed lengths, each with the scheme in which the teacher is to label it."""
    random = Random(source)
    long = [
        (name, start, text[start:end])
        for name, text in raw.read_source(root, source).items()
        if not raw.is_held_out(name)
        for start, end in raw.passages(text, max(_RAW_LENGTHS))
    ]
    random.shuffle(long)
    passages, words = [], 0
    for name, offset, text in long:
        if (words := words + len(text.split())) > _MOST_WORDS.get(source, words):
            break
        scheme = random.choices(("gum", "ontonotes", "litbank"), (5, 1, 4) if source in _FICTION else (8, 2, 0.3))[0]
        cuts = [start for start, _ in raw.passages(text, random.choice(_RAW_LENGTHS))]
        for start, end in pairwise([*cuts, len(text)]):
            passages.append(marked_passage(f"{name}:{offset + start}", text[start:end], [], Coverage.LINKS, scheme))
    return [passage for passage in passages if 0 < len(passage.document.words) < 1600]


def read_sources(assets: Path, root: Path) -> dict[str, Callable[[], Sets]]:
    """For each group of sources, a function that gives its named sets of passages."""
    return {
        "gold": lambda: _gold(root),
        "written": lambda: _split("written", _written(assets)),
        "labels": lambda: _split("labels", _labelled(assets, root), lambda name: name.rsplit(":", 2)[0]),
        "gap": lambda: _split("gap", _gap(root)),
        "tne": lambda: iter([("tne-train", list(_tne(root)))]),
        "winogrande": lambda: (
            (f"winogrande-{name}", list(_winogrande(root, file)))
            for name, file in (("train", "train_l"), ("dev", "dev"))
        ),
        "raw": lambda: ((f"raw-{source}", _unlabelled(root, source)) for source in raw.SOURCES),
    }


def held_out(assets: Path, root: Path) -> Iterator[tuple[str, list[Document]]]:
    """The model-labelled passages and the model-written texts that train nothing, as `labels-dev` and `written-dev`."""
    for group in ("labels", "written"):
        passages = dict(read_sources(assets, root)[group]())[f"{group}-dev"]
        yield f"{group}-dev", [passage.document for passage in passages]
