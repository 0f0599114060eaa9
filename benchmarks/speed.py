"""Speed against en_core_web_sm, and the time to a first result: python benchmarks/speed.py [FOLDER...]"""

import json
import subprocess
import sys

from common import articles, pipeline, report, timed

MODELS = {"bundled": {}, "bundled, onnx": {"runtime": "onnx"}, "fast": {"scores": "fast"}}
LOAD = """
import json, sys, time, spacy
nlp = spacy.blank("en")
started = time.process_time()
nlp.add_pipe("ilp_coref", config=json.loads(sys.argv[1]))
nlp("Marta sold her kayak. She misses it.")
print(time.process_time() - started)
"""


def speeds(pipelines, texts, batches=10):
    """The pipelines take turns, so that a change in the machine's load meets all alike. All of them tokenize."""
    seconds, words = dict.fromkeys(pipelines, 0.0), sum(len(text.split()) for text in texts)
    for batch in range(batches):
        for name, nlp in pipelines.items():
            seconds[name] += timed(lambda: sum(1 for _ in nlp.pipe(texts[batch::batches])))[0]  # noqa: B023
    return {
        name: {"words": words / spent, "ratio": seconds["en_core_web_sm"] / spent} for name, spent in seconds.items()
    }


def main():
    import spacy

    models = MODELS | {path: {"scores": path} for path in sys.argv[1:]}
    pipelines = {"en_core_web_sm": spacy.load("en_core_web_sm")} | {n: pipeline(**c) for n, c in models.items()}
    texts, splitter = articles()[:60], spacy.blank("en")
    splitter.add_pipe("sentencizer")
    sentences = [sentence.text.strip() for doc in splitter.pipe(articles()[60:110]) for sentence in doc.sents][:1000]
    figures = {"articles": speeds(pipelines, texts), "sentences": speeds(pipelines, sentences)}
    figures["seconds to a first result"] = {
        name: min(float(subprocess.check_output([sys.executable, "-c", LOAD, json.dumps(config)])) for _ in range(3))
        for name, config in models.items()
    }
    report("speed", figures)


if __name__ == "__main__":
    main()
