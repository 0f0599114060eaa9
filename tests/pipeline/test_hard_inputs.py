"""Inputs that could make the work quadratic. They run under a memory cap, and the work is counted, not timed."""

import subprocess
import sys

import pytest
from conftest import pipeline

from spacy_ilpcoref.errors import SettingError

PROGRAM = """
import itertools, resource, sys, spacy
nlp = spacy.blank("en")
nlp.add_pipe("ilp_coref", config={"keep_scores": True, "scores": sys.argv[1]})
nlp("Ann left. She ran.")
with open("/proc/self/statm") as file:
    cap = int(file.read().split()[0]) * resource.getpagesize() + 1200 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
names = ["".join(letters).title() for letters in itertools.product("bdklmnrstv", "aeiou", "bdklmnrs", "aeiou")]
texts = ["she " * 5000, " ".join(f"{name} left." for name in names), "the man saw her dog and " * 16667, "x" * 500000]
for text in texts:
    scores = nlp(text[: int(sys.argv[2])])._.coref.kept_scores()[0]
    print(len(scores.anaphor) / max(len(scores), 1))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is set through /proc")
@pytest.mark.parametrize(("scores", "characters"), [("fast", "500000"), ("bundled", "20000")])
def test_pairs_and_memory_stay_linear(scores, characters):
    command = [sys.executable, "-c", PROGRAM, scores, characters]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, timeout=400).stdout
    pairs_a_mention = list(map(float, output.split()))
    assert len(pairs_a_mention) == 4 and 100 < max(pairs_a_mention) <= 206


@pytest.mark.parametrize(
    "decoder", [{"@misc": "spacy-ilpcoref.ILP.v1"}, {"@misc": "spacy-ilpcoref.Joint.v1", "reduce": False}]
)
def test_an_unreduced_program_names_its_limit(decoder):
    with pytest.raises(SettingError, match="at most 1000 mentions"):
        pipeline(decoder=decoder)("She saw him. " * 600)
