"""Pride and Prejudice in one call, and the time of hard inputs beside it."""

import itertools
import resource
from collections import Counter

from common import CORPORA, pipeline, report, timed

NAMES = (
    "Elizabeth",
    "Jane",
    "Lydia",
    "Mr. Darcy",
    "Darcy",
    "Mr. Bingley",
    "Bingley",
    "Wickham",
    "Mr. Collins",
    "Mrs. Bennet",
    "Mr. Bennet",
    "Lady Catherine",
    "Charlotte",
)


def seconds_a_word(nlp, text):
    seconds, doc = timed(lambda: nlp(text))
    return seconds / len(text.split()), doc


def main():
    text = (CORPORA / "litbank" / "original" / "1342_pride_and_prejudice.txt").read_text(encoding="utf-8-sig")
    nlp = pipeline(singletons=True)
    tenth = seconds_a_word(nlp, text[: len(text) // 10])[0]
    whole, doc = seconds_a_word(nlp, text)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    homes = {name: Counter() for name in NAMES}
    for cluster in doc._.coref.clusters:
        for span in cluster:
            if (name := " ".join(span.text.split()).removesuffix("'s").removesuffix("’s")) in homes:
                homes[name][cluster.key] += 1
    letters = itertools.product("bdklmnrstv", "aeiou", "bdklmnrs", "aeiou")
    hard = {
        "she 5,000 times": "she " * 5000,
        "2,000 names": " ".join(f"{''.join(name).title()} left." for name in letters),
        "100,000 words, no punctuation": " ".join(
            "".join(filter(str.isalpha, word)) for word in text.split()[:100_000]
        ),
    }
    figures = {
        "words": len(text.split()),
        "seconds": whole * len(text.split()),
        "time a word, against the first tenth": whole / tenth,
        "peak MB": peak,
        "solution": vars(doc._.coref.solution),
        **{name: [max(found.values()) / found.total(), found.most_common(1)[0][0]] for name, found in homes.items()},
        **{
            f"{name}, time a word against the book": seconds_a_word(nlp, text)[0] / whole for name, text in hard.items()
        },
        "a token of 500,000 letters, seconds": timed(lambda: nlp("x" * 500_000))[0],
    }
    report("book", figures)


if __name__ == "__main__":
    main()
