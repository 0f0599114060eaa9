"""Words per CPU second against en_core_web_sm, and the time to load. Further arguments are folders of other scorers."""

import subprocess
import sys

from common import articles, pipeline, report, timed

LOAD = """
import time, spacy
started = time.process_time()
nlp = spacy.blank("en")
nlp.add_pipe("ilp_coref")
nlp("Marta sold her kayak. She misses it.")
print(time.process_time() - started)
"""


def speeds(pipelines, texts, batches=5):
    """The pipelines take turns, so that a change in the machine's load meets all alike. Both tokenize."""
    seconds, words = dict.fromkeys(pipelines, 0.0), sum(len(text.split()) for text in texts)
    for batch in range(batches):
        for name, nlp in pipelines.items():
            seconds[name] += timed(lambda: sum(1 for _ in nlp.pipe(texts[batch::batches])))[0]  # noqa: B023
    return {
        name: {"words": words / spent, "ratio": seconds["en_core_web_sm"] / spent} for name, spent in seconds.items()
    }


def main():
    import spacy

    texts, splitter = articles(), spacy.blank("en")
    splitter.add_pipe("sentencizer")
    sentences = [sentence.text.strip() for doc in splitter.pipe(texts[:50]) for sentence in doc.sents][:1000]
    figures = {
        name: speeds({"en_core_web_sm": spacy.load("en_core_web_sm"), "bundled": pipeline()}, inputs)
        for name, inputs in (("articles", texts), ("sentences", sentences))
    }
    if others := {path: pipeline(scores=path) for path in sys.argv[1:]}:
        figures["others"] = speeds({"en_core_web_sm": spacy.load("en_core_web_sm"), **others}, texts[:10])
    figures["seconds to load"] = min(float(subprocess.check_output([sys.executable, "-c", LOAD])) for _ in range(3))
    report("speed", figures)


if __name__ == "__main__":
    main()
