import pytest
import spacy
from conftest import TEXT, pipeline

from spacy_ilpcoref.errors import HintError
from spacy_ilpcoref.scores import Link

FAULTS = {
    "negative": lambda mentions, facts: facts.must_link.append(Link(0, -1, "mine")),
    "too large": lambda mentions, facts: facts.cannot_link.append(Link(0, len(mentions), "mine")),
    "a span": lambda mentions, facts: facts.grammar_must_link.append(Link(mentions[0], mentions[1], "mine")),
    "an attribute": lambda mentions, facts: facts.attributes.update(mine={-1: "red"}),
}


@spacy.registry.misc("test.Faulty.v1")
def faulty(fault: str):
    return FAULTS[fault]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_rule_must_name_mentions_by_their_index(fault):
    nlp = pipeline(scores="fast", constraints={"mine": {"@misc": "test.Faulty.v1", "fault": fault}})
    with pytest.raises(HintError, match="The fact 'mine' names the mention"):
        nlp(TEXT)
