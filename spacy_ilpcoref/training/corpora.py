"""The public corpora as DocBins, in their standard splits."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from zlib import crc32

from ..document import Document
from ..formats.conll import read_conll
from ..formats.conllu import read_conllu
from ..formats.craft import read_craft
from ..formats.files import read_text
from ..formats.litbank import read_litbank
from .ontonotes import with_singletons

Splits = Iterator[tuple[str, list[Document]]]
ACE_TO_GUM = {"PER": "person", "ORG": "organization", "VEH": "object", "FAC": "place", "GPE": "place", "LOC": "place"}
CRAFT_SIZES = (2, 5, 20)
# Documents whose texts may not be used commercially or in derived works.
_RESTRICTED_GENRES = ("essay", "fiction", "letter", "podcast", "whow", "conversation", "reddit")
_RESTRICTED_DOCUMENTS = ("GUM_court_carpet", "GUM_textbook_alamo", "GUM_textbook_artwork", "GUM_textbook_evoethics")
_DUTCH_HELD_OUT = {
    "dev": ("Nescio_Titaantjes",),
    "test": ("ConanDoyle_SherlockHolmesDeAgraSchat", "Couperus_ElineVere"),
}


def is_shippable(name: str) -> bool:
    """Whether a GUM training document may train the bundled weights."""
    return name.split("_")[1] not in _RESTRICTED_GENRES and name not in _RESTRICTED_DOCUMENTS


def gum(root: Path) -> Splits:
    sections = re.split(r"^## *(\w+)", read_text(root / "gum" / "splits.md"), flags=re.MULTILINE)
    names = {split: re.findall(r"GUM_\w+", text) for split, text in zip(sections[1::2], sections[2::2])}
    for split in ("train", "dev", "test"):
        paths = [root / "gum" / "dep" / f"{name}.conllu" for name in names[split] if "_reddit_" not in name]
        documents = [replace(document, scheme="gum") for path in paths for document in read_conllu(path)]
        yield f"gum-{split}", [_last_word_heads(document) for document in documents]
        if split == "train":
            shippable = [document for document in documents if is_shippable(document.name)]
            yield "gum-shippable", [_last_word_heads(document) for document in shippable]
            yield "gum-unused", [_last_word_heads(d) for d in documents if not is_shippable(d.name)]
            folder = root / "ontogum-train" / "coref" / "ontogum" / "conll"
            pairs = [
                (chains, document) for document in shippable for chains in read_conll(folder / f"{document.name}.conll")
            ]
            yield "gum-shippable-ontonotes", [_last_word_heads(with_singletons(*pair)) for pair in pairs]
        else:
            folder = root / "gum" / "coref" / "ontogum" / "conll"
            found = [(path.stem, document) for path in paths for document in read_conll(folder / f"{path.stem}.conll")]
            yield f"ontogum-{split}", [replace(document, name=name, scheme="ontonotes") for name, document in found]


def _last_word_heads(document: Document) -> Document:
    """Make the surname the head of a name, as it is the word that recurs."""
    last = {word.head: index for index, word in enumerate(document.syntax) if word.relation == "flat"}
    moved = [m._replace(head=last[m.head]) if m.head in last and last[m.head] < m.end else m for m in document.mentions]
    return replace(document, mentions=moved)


def litbank(root: Path) -> Splits:
    """Fold 0, with ACE's types, and its training split again with GUM's."""
    for split in ("train", "dev", "test"):
        names = read_text(root / "litbank-splits" / "0" / f"{split}.ids").split()
        paths = [(root / "litbank" / "coref" / "tsv" / name).with_suffix(".ann") for name in names]
        documents = [replace(document, scheme="litbank") for path in paths for document in read_litbank(path)]
        yield f"litbank-{split}", documents
        if split == "train":
            yield (
                "litbank-train-gum-types",
                [
                    replace(document, mentions=[m._replace(label=ACE_TO_GUM[m.label]) for m in document.mentions])
                    for document in documents
                ],
            )


def craft(root: Path) -> Splits:
    """Our own split of the 30 articles under CC BY: 6 test, 4 dev, and the first 2, 5 and 20 of the rest to train."""
    paths = (root / "craft" / "coreference-annotation" / "knowtator-2").glob("*.xml")
    shuffled = sorted(paths, key=lambda path: crc32(path.stem.encode()))
    articles = [document for path in shuffled for document in read_craft(path)]
    test, dev = -(-len(articles) // 5), -(-len(articles) // 8)
    yield "craft-test", articles[:test]
    yield "craft-dev", articles[test : test + dev]
    yield from ((f"craft-train-{count}", articles[test + dev :][:count]) for count in CRAFT_SIZES)


def openboek(root: Path) -> Splits:
    """OpenBoek has no standard split. Its named-entity column does not give the types of mentions."""
    splits: dict[str, list[Document]] = {"train": [], "dev": [], "test": []}
    for path in sorted((root / "openboek" / "coref").glob("*.conll")):
        split = next((split for split, names in _DUTCH_HELD_OUT.items() if path.stem in names), "train")
        for document in read_conll(path):
            splits[split].append(replace(document, mentions=[m._replace(label="") for m in document.mentions]))
    yield from ((f"openboek-{split}", documents) for split, documents in splits.items())


SPLITS = {"gum": gum, "litbank": litbank, "craft": craft, "openboek": openboek}
