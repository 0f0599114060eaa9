"""Small CoNLL-U texts, and what UD's own tools make of a file."""

from functools import cache
from unittest.mock import patch

import udapi
from udtools import Validator

# It has a multiword token, an empty node inside a mention, and a bridging link.
TREEBANK = """\
# newdoc id = trip
# global.Entity = eid-etype-head-other
# sent_id = trip-a
# speaker = Zoë
# text = Ana Holt didn't stay.
1 Ana Ana PROPN NNP Number=Sing 5 nsubj 5:nsubj Entity=(e1-person-1|Gloss=x
2 Holt Holt PROPN NNP Number=Sing 1 flat 1:flat Entity=e1)
3-4 didn't _ _ _ _ _ _ _ _
3 did do AUX VBD _ 5 aux 5:aux _
4 n't not PART RB _ 5 advmod 5:advmod _
5 stay stay VERB VB _ 0 root 0:root SpaceAfter=No
6 . . PUNCT . _ 5 punct 5:punct _

# sent_id = trip-b
# text = She took her old bag.
1 She she PRON PRP _ 2 nsubj 2:nsubj Entity=(e1-person-1)
2 took take VERB VBD _ 0 root 0:root _
3 her her PRON PRP$ _ 5 nmod:poss 5:nmod:poss Bridge=e1<e2|Entity=(e2-object-4(e1-person-1)
3.1 very very ADV RB _ _ _ 4:advmod _
4 old old ADJ JJ _ 5 amod 5:amod _
5 bag bag NOUN NN _ 2 obj 2:obj Entity=e2)|SpaceAfter=No
6 . . PUNCT . _ 2 punct 2:punct _

"""
TREEBANK = "\n".join(line if line.startswith("#") else line.replace(" ", "\t") for line in TREEBANK.split("\n"))


@cache
def validator(level):
    return Validator(lang="en", level=level, check_coref=True)


def assert_valid(path, level=2):
    state = validator(level).validate_files([str(path)])
    assert state.passed(), path.read_text(encoding="utf-8")[:3000]
    udapi_document(path).coref_entities  # noqa: B018 (it raises an error for marks that it cannot read)


def udapi_document(path):
    document = udapi.Document()
    with patch("gc.collect"):  # udapi calls it for each file, which takes long once models are loaded
        document.from_conllu_string(path.read_text(encoding="utf-8"))
    return document


def without_coreference(text):
    """Each line, without the attributes and the comment that hold coreference."""
    rows = [line.split("\t") for line in text.split("\n") if not line.startswith("# global.Entity")]
    dropped = ("Entity=", "Bridge=", "SplitAnte=", "_")
    return [(row[:9], [item for item in row[-1].split("|") if not item.startswith(dropped)]) for row in rows]
