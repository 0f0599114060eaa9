from dataclasses import replace

import numpy as np
import pytest
from conftest import pipeline, texts_of

from spacy_ilpcoref.errors import FormatError
from spacy_ilpcoref.formats.marked import unmark
from spacy_ilpcoref.lang import packaged_language
from spacy_ilpcoref.text.words import words_of
from spacy_ilpcoref.training.distillation.__main__ import main
from spacy_ilpcoref.training.distillation.batches import describe
from spacy_ilpcoref.training.distillation.passages import (
    DIFFERENT,
    SAME,
    UNKNOWN,
    Coverage,
    Origin,
    known_relations,
    load_passages,
    save_passages,
)
from spacy_ilpcoref.training.distillation.silver import read_silver, write_silver
from spacy_ilpcoref.training.distillation.sources import marked_passage

MARKED = "[a:Ann] sold [b:a kayak]. [a:She] misses [b:it]."


def passage(marked, coverage):
    return marked_passage("toy", *unmark(marked, "toy"), coverage)


def test_a_student_learns_from_raw_text_what_its_teacher_learned_from_marks(distillation_config, tmp_path, monkeypatch):
    def step(*words):
        places = ["--config", str(distillation_config), "--folder", str(tmp_path), "--assets", str(tmp_path / "assets")]
        monkeypatch.setattr("sys.argv", ["distillation", *words, *places])
        assert main() == 0

    text = unmark(MARKED, "toy")[0]
    save_passages([passage(MARKED, Coverage.COMPLETE)], tmp_path / "marked" / "toy-train")
    save_passages([passage(text, Coverage.LINKS)], tmp_path / "marked" / "raw-toy")
    step("train", "teacher")
    step("label", "teacher-accurate", "raw-*")
    step("train", "student")
    step("export", "student-fast")
    doc = pipeline(scores=str(tmp_path / "student-fast-scorers"))(text)
    assert texts_of(doc) == [["Ann", "She"], ["a kayak", "it"]]
    step("store", "teacher-accurate")
    step("restore", "restored")
    stored, restored = (load_passages(tmp_path / name / "raw-toy")[0] for name in ("teacher-accurate", "restored"))
    assert restored.document.clusters() == stored.document.clusters() and restored.origins == stored.origins
    assert load_passages(tmp_path / "restored" / "toy-train") == load_passages(tmp_path / "marked" / "toy-train")


def test_a_second_stage_keeps_its_share_of_the_first(distillation_config, tmp_path):
    from spacy_ilpcoref.training.distillation.loop import train
    from spacy_ilpcoref.training.distillation.recipes import load_learner

    stages = "[run.one]\nlike = run.teacher\nsteps = 3\n" + "".join(
        f"[run.{name}]\nlike = run.one\nstart = one\nquick_hints = true\nkeep_start = {share}\n"
        for name, share in (("two", 0), ("mean", 0.25))
    )
    (config := tmp_path / "stages.ini").write_text(distillation_config.read_text() + stages)
    save_passages([passage(MARKED, Coverage.COMPLETE)], tmp_path / "marked" / "toy-train")
    found = []
    for name in ("one", "two", "mean"):
        train(config, name, tmp_path, packaged_language("en"))
        found.append(load_learner(config, tmp_path / f"{name}-accurate.pt").model.spans.widths.detach().numpy())
    one, two, mean = found
    assert np.abs(two - one).max() > 1e-3 and mean == pytest.approx(0.25 * one + 0.75 * two, abs=1e-4)


def test_stored_labels_refuse_another_text(tmp_path):
    write_silver([passage(MARKED, Coverage.ENTITIES)], tmp_path / "toy.jsonl.xz")
    with pytest.raises(FormatError, match=r"toy.jsonl.xz:1: no prepared passage"):
        read_silver(tmp_path / "toy.jsonl.xz", [passage("Ann sold a canoe.", Coverage.LINKS)])


@pytest.mark.parametrize(
    ("coverage", "to_noun", "to_pronoun"),
    [
        (Coverage.LINKS, UNKNOWN, UNKNOWN),
        (Coverage.PRONOUNS, UNKNOWN, DIFFERENT),
        (Coverage.ENTITIES, DIFFERENT, DIFFERENT),
    ],
)
def test_what_a_corpus_does_not_mark_is_unknown(coverage, to_noun, to_pronoun):
    marked = passage("[a:Ann] met [b:the vet] and [a:she] paid.", coverage)
    marked = replace(marked, origins=[Origin.MARKED, Origin.FOUND, Origin.MARKED])
    words = words_of(marked.document.words, marked.document.spaces, None)
    mentions = describe(marked, words, packaged_language("en"))
    relations = known_relations(marked, mentions, np.array([0, 0, 1]), np.array([2, 1, 2]))
    assert relations.tolist() == [SAME, to_noun, to_pronoun]
