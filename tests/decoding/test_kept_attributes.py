"""The attributes of `Scores` on their way from a scorer to a stored Doc."""

import numpy as np
import pytest
import spacy
from spacy.language import Language
from spacy.tokens import DocBin

from spacy_ilpcoref.errors import ScorerError


@Language.factory("test_attribute_scores", default_config={"gender": None})
def attribute_scores(nlp, name, gender):
    def score(doc):
        doc.spans["coref_mentions"] = [doc[0:1], doc[3:4]]
        attrs = doc.spans["coref_mentions"].attrs
        attrs.update(anaphoricity=[0, 0], types=[[0], [0]], labels=["person"], antecedent=[0], anaphor=[1], pair=[5])
        attrs["attributes"] = {"gender": gender}
        return doc

    return score


def pipeline(gender):
    nlp = spacy.blank("en")
    nlp.add_pipe("test_attribute_scores", config={"gender": gender})
    nlp.add_pipe("ilp_coref", config={"scores": "upstream", "keep_scores": True})
    return nlp


def test_attributes_survive_hints_and_a_docbin():
    nlp = pipeline([[0.25, 0.75], [0.0, 1.0]])
    doc = nlp.make_doc("Ann left Rome she said")
    doc._.coref.cannot_link(doc[0], doc[2])
    stored = DocBin(docs=[nlp(doc)], store_user_data=True).to_bytes()
    scores, _ = next(DocBin().from_bytes(stored).get_docs(nlp.vocab))._.coref.kept_scores()
    np.testing.assert_array_equal(scores.attributes["gender"], [[0.25, 0.75], [0.5, 0.5], [0.0, 1.0]])


@pytest.mark.parametrize("gender", [[[0.5, 0.5]], [0.5, 0.5], [[-1.0, -0.2], [0.0, 1.0]], [[], []]])
def test_attributes_that_are_no_probabilities_of_each_mention_are_refused(gender):
    with pytest.raises(ScorerError, match="attribute 'gender'"):
        pipeline(gender)("Ann left Rome she said")
