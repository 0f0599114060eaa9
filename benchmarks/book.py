"""A novel in one call, and the time of hard inputs beside it: python benchmarks/book.py [MODEL [RUNTIME]]"""

import itertools
import resource
import sys
from collections import Counter
from pathlib import Path

from common import CORPORA, pipeline, report, timed

from spacy_ilpcoref.training.raw import HELD_OUT_BOOK

# The main characters of The Secret Garden, each with the forms of the name that the book uses most.
CHARACTERS = {
    "Mary": ("Mary", "Mary Lennox", "Miss Mary", "Mistress Mary"),
    "Colin": ("Colin", "Master Colin", "Mester Colin"),
    "Dickon": ("Dickon",),
    "Martha": ("Martha",),
    "Mrs. Medlock": ("Mrs. Medlock", "Medlock"),
    "Ben Weatherstaff": ("Ben Weatherstaff", "Ben"),
    "Dr. Craven": ("Dr. Craven",),
    "Mr. Craven": ("Mr. Craven", "Mr. Archibald Craven", "Archibald Craven"),
    "Mrs. Sowerby": ("Mrs. Sowerby", "Susan Sowerby"),
    "Mr. Roach": ("Mr. Roach",),
}
HARD_WORDS = 20_000


def seconds_a_word(nlp, text):
    seconds, doc = timed(lambda: nlp(text))
    return seconds / len(text.split()), doc


def characters(doc):
    """Splits lower the share of a character's names in its main cluster, and fusions put other characters there."""
    named = {name: character for character, names in CHARACTERS.items() for name in names}
    homes = {character: Counter() for character in CHARACTERS}
    for cluster in doc._.coref.clusters:
        for span in cluster:
            if (name := " ".join(span.text.split()).removesuffix("'s")) in named:
                homes[named[name]][cluster.key] += 1
    figures = {}
    for character, found in homes.items():
        key, count = found.most_common(1)[0] if found else (None, 0)
        others = {other: homes[other][key] for other in homes if other != character and homes[other][key]}
        figures[character] = {"names": found.total(), "in the main cluster": count, "others' names in it": others}
    return figures


def hard_inputs(text):
    letters = itertools.product("bdklmnrstv", "aeiou", "bdklmnrs", "aeiou")
    bare = " ".join("".join(filter(str.isalpha, word)) for word in text.split()[:HARD_WORDS])
    return {
        "she 5,000 times": "she " * 5000,
        "2,000 names": " ".join(f"{''.join(name).title()} left." for name in letters),
        f"{HARD_WORDS:,} words, no punctuation": bare,
    }


def main(scores="bundled", runtime="numpy"):
    """A run takes one model, as the peak memory is the whole process's."""
    text = (CORPORA / "litbank" / "original" / f"{HELD_OUT_BOOK}.txt").read_text(encoding="utf-8-sig")
    nlp = pipeline(scores=scores, runtime=runtime, singletons=True)
    tenth = seconds_a_word(nlp, text[: len(text) // 10])[0]
    whole, doc = seconds_a_word(nlp, text)
    figures = {
        "words": len(text.split()),
        "seconds": whole * len(text.split()),
        "time a word, against the first tenth": whole / tenth,
        "peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        "solution": vars(doc._.coref.solution),
        **characters(doc),
    }
    for name, hard in hard_inputs(text).items():
        figures[f"{name}, time a word against the book"] = seconds_a_word(nlp, hard)[0] / whole
    figures["a token of 500,000 letters, seconds"] = timed(lambda: nlp("x" * 500_000))[0]
    report(f"book-{Path(scores).name}-{runtime}", figures)


if __name__ == "__main__":
    main(*sys.argv[1:])
