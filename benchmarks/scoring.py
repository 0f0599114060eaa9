"""How the time of the metrics grows, up to ten times a book's size: python benchmarks/scoring.py"""

from random import Random

from common import report, timed

from spacy_ilpcoref.metrics import evaluate

BOOK = 30_000  # mentions, about those of a novel of 120,000 words


def novel(size, random):
    """A few long chains and many short ones. A quarter of the response's mentions go to a neighbour's entity."""
    key = [-int(random.paretovariate(0.7)) if random.random() < 0.5 else i // 4 for i in range(size)]
    entities = [key[max(i - random.randint(1, 20), 0)] if random.random() < 0.25 else key[i] for i in range(size)]
    return key, [(entity, i // 2000) for i, entity in enumerate(entities)]


def chain(size, random):
    """Each entity overlaps the next, so that all are one connected group."""
    return [i // 2 for i in range(size)], [(i + 1) // 2 for i in range(size)]


def chance(size, random):
    """A response that is unrelated to its key."""
    return ([random.randrange(size // 4) for _ in range(size)] for _ in range(2))


def clusters(entities):
    found = {}
    for mention, entity in enumerate(entities):
        found.setdefault(entity, []).append(mention)
    return list(found.values())


def main():
    figures = {}
    for shape in (novel, chain, chance):
        sides = [tuple(map(clusters, shape(size, Random(0)))) for size in (BOOK, 10 * BOOK)]
        one, ten = (timed(lambda pair=pair: evaluate([pair]))[0] for pair in sides)
        figures[shape.__name__] = {"entities": len(sides[1][0]), "a book": one, "ten books": ten, "ratio": ten / one}
    report("scoring", figures)


if __name__ == "__main__":
    main()
