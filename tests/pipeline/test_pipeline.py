"""The bare component: what it writes, how it is saved, and how it fails."""

import pickle
import shutil
import subprocess
import sys
import textwrap

import pytest
import spacy
import srsly
from conftest import TEXT, offsets_of, pipeline, texts_of
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from spacy_ilpcoref.errors import FormatError, ScorerError, SettingError
from spacy_ilpcoref.pipeline.inner import BUNDLED

STORY = (
    "Ana Holt runs the port. She hired Omar in May, and he repaired the old crane.\n\n"
    "\"I can't lift it,\" he told her. \"It's too heavy.\" The port's owners weren't pleased, and they said so."
)


def test_clusters_and_lookups(nlp):
    doc = nlp(TEXT)
    assert {key: [span.text for span in spans] for key, spans in doc.spans.items()} == {
        "coref_clusters_1": ["Marta", "her", "She"],
        "coref_clusters_2": ["her kayak", "it"],
    }
    marta, kayak = doc._.coref.clusters
    assert (marta.main.text, marta.label, doc.spans["coref_clusters_1"][0].label_) == ("Marta", "person", "person")
    assert 0.5 < marta.confidence <= 1
    assert (doc[2]._.coref, doc[3]._.coref, doc[2:4]._.coref) == (marta, kayak, kayak)
    assert doc[1]._.coref is doc[0:2]._.coref is None
    assert (doc._.coref.solution.status, doc._.coref.solution.gap) == ("optimal", 0)


@pytest.mark.parametrize("model", ["blank:en", "en_core_web_sm"])
def test_nothing_else_changes(model):
    if model == "en_core_web_sm":
        pytest.importorskip(model)
    host = spacy.load(model)
    before = host(STORY).to_dict(exclude=["spans", "strings"])
    host.add_pipe("ilp_coref")
    doc = host(STORY)
    assert srsly.msgpack_dumps(doc.to_dict(exclude=["spans", "strings"])) == srsly.msgpack_dumps(before)
    assert doc.spans and all(key.startswith("coref_clusters_") for key in doc.spans)


def test_a_bare_program_needs_no_import_and_loads_little():
    program = f"""
        import sys, spacy
        nlp = spacy.blank("en")
        assert "highspy" not in sys.modules and "spacy_ilpcoref.ml" not in sys.modules
        nlp.add_pipe("ilp_coref")
        print(nlp({TEXT!r})[5]._.coref.main)
    """
    assert run(program) == "Marta\n"


def run(program, *arguments):
    command = [sys.executable, "-c", textwrap.dedent(program), *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=120).stdout


def from_disk(nlp, folder):
    nlp.to_disk(folder)
    return spacy.load(folder)


def sourced(nlp, folder):
    other = spacy.blank("en")
    other.add_pipe("ilp_coref", source=nlp)
    return from_disk(other, folder)


@pytest.mark.parametrize(
    "copy",
    [
        from_disk,
        sourced,
        lambda nlp, _: pipeline().from_bytes(nlp.to_bytes()),
        lambda nlp, _: pickle.loads(pickle.dumps(nlp)),
    ],
)
def test_a_copy_of_the_pipeline_gives_the_same_clusters(nlp, tmp_path, copy):
    assert offsets_of(copy(nlp, tmp_path)(STORY)) == offsets_of(nlp(STORY))


def test_a_saved_pipeline_holds_its_scorers(nlp, tmp_path):
    shutil.copytree(BUNDLED, tmp_path / "scorers")
    pipeline(scores=str(tmp_path / "scorers")).to_disk(tmp_path / "saved")
    shutil.rmtree(tmp_path / "scorers")
    assert offsets_of(spacy.load(tmp_path / "saved")(STORY)) == offsets_of(nlp(STORY))


@pytest.mark.parametrize(
    "copy",
    [
        lambda doc: next(DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.blank("en").vocab)),
        lambda doc: Doc(spacy.blank("en").vocab).from_bytes(doc.to_bytes()),
        lambda doc: pickle.loads(pickle.dumps(doc)),
        Doc.copy,
    ],
)
def test_a_copy_of_the_doc_has_everything(copy):
    doc = pipeline(keep_scores=True)(STORY)
    other = copy(doc)
    assert offsets_of(other) == offsets_of(doc)
    assert other._.coref.solution == doc._.coref.solution
    assert other._.coref.clusters[0].confidences == doc._.coref.clusters[0].confidences
    assert other._.coref.explain(other[0:2], other[6]) == doc._.coref.explain(doc[0:2], doc[6])


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_processes_keep_clusters_and_hints(method):
    program = """
        import multiprocessing, sys, highspy, spacy
        multiprocessing.set_start_method(sys.argv[1])
        highs = highspy.Highs()
        highs.silent(), highs.setOptionValue("threads", 3), highs.addBinary(obj=1), highs.run()
        nlp = spacy.blank("en")
        nlp.add_pipe("ilp_coref", config={"decoder": {"@misc": "spacy-ilpcoref.Joint.v1", "reduce": False}})
        for processes in (1, 2):
            docs = [nlp.make_doc(sys.argv[2]) for _ in range(4)]
            docs[1]._.coref.cannot_link(docs[1][0], docs[1][5])
            found = nlp.pipe(docs, n_process=processes, batch_size=1)
            print([(doc[0]._.coref == doc[5]._.coref, doc._.coref.solution.status) for doc in found])
        assert highs.run() == highspy.HighsStatus.kOk
    """
    expected = [(same, "optimal") for same in (True, False, True, True)]
    assert run(program, method, TEXT) == f"{expected}\n" * 2


def test_twice_and_in_batches(nlp):
    texts = [STORY, "", TEXT, " ", "Hi"]
    expected = [offsets_of(nlp(text)) for text in texts]
    assert [offsets_of(nlp(doc)) for doc in nlp.pipe(texts)] == expected
    doc = nlp.make_doc(TEXT)
    doc.spans["coref_clusters_9"], doc.spans["coref_clusters_notes"] = [doc[0:1]], [doc[0:1]]
    assert set(nlp(doc).spans) == {"coref_clusters_1", "coref_clusters_2", "coref_clusters_notes"}


@pytest.mark.parametrize(
    "text", ["", " \n\t ", "She", "🙂🙂 👍", "他看见了她。她笑了。", "Sie sah ihn.", "\u200b", '"', "a" * 9000]
)
@pytest.mark.parametrize("decoder", ["Joint", "BestFirst", "ILP"])
def test_odd_text(text, decoder):
    doc = pipeline(singletons=True, keep_scores=True, decoder={"@misc": f"spacy-ilpcoref.{decoder}.v1"})(text)
    spans = [span for cluster in offsets_of(doc) for span in cluster]
    assert len(set(spans)) == len(spans) and all(0 <= start < end <= len(doc) for start, end, _ in spans)
    assert doc._.coref.resolved_text() == text
    assert doc._.coref.solution.status in ("optimal", "greedy")


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\n\n".join(textwrap.fill(paragraph, 17) for paragraph in text.split("\n\n")),
        lambda text: text.replace(' "', " “").replace('\n"', "\n“").replace('"', "”").replace("'", "’"),
        lambda text: "  " + text.replace(" ", "   "),
        lambda text: "\ufeff" + text,
    ],
)
def test_layout_changes_nothing(nlp, change):
    def letters(doc):
        return [["".join(filter(str.isalpha, text)) for text in cluster] for cluster in texts_of(doc)]

    assert letters(nlp(change(STORY))) == letters(nlp(STORY))


def test_the_hosts_sentences_bound_the_mentions():
    nlp = pipeline(singletons=True)
    assert "her kayak" in str(texts_of(nlp(TEXT)))
    doc = nlp.make_doc(TEXT)
    doc[3].is_sent_start = True
    assert "her kayak" not in str(texts_of(nlp(doc)))


def test_the_users_mentions():
    nlp = pipeline(mentions="mine", singletons=True)
    doc = nlp.make_doc(TEXT)
    doc.spans["mine"] = [doc[5:6], doc[1:2], doc[0:1], doc[0:1]]
    assert texts_of(nlp(doc)) == [["Marta", "She"], ["sold"]]
    with pytest.raises(SettingError, match="mine"):
        nlp(TEXT)


def test_the_scheme_decides_about_predicates():
    texts = [
        "Ana Holt is a pilot. She flies to Oslo.",
        "Tom Berg is a teacher. He lives in Leeds.",
        "Norvik is a bank. It opened in 1990.",
        "My sister is the mayor. She won in May.",
        "Paris is the capital of France. It lies on the Seine.",
        "Karl Weiss was a German painter. He died in Munich.",
        "The oak is a large tree. It grows slowly.",
        "Lena was the winner. She got a medal.",
    ]
    gum, ontonotes = (
        sum(len(texts_of(doc)[0]) == 3 for doc in pipeline(scheme=scheme).pipe(texts))
        for scheme in ("gum", "ontonotes")
    )
    assert ontonotes < len(texts) / 2 < gum


def test_spacy_evaluate(nlp, tmp_path, capsys):
    reference = nlp.make_doc(TEXT)
    reference.spans["coref_clusters_1"] = [reference[0:1], reference[2:3], reference[5:6]]
    scores = nlp.evaluate([Example(Doc(nlp.vocab, words=[*TEXT[:-1].replace(".", " .").split(), " ", "."]), reference)])
    assert (scores["coref_muc_r"], scores["coref_muc_p"]) == pytest.approx((1, 2 / 3))
    assert {f"coref_{name}_f" for name in ("bcub", "ceafm", "ceafe", "conll", "mela")} <= scores.keys()
    nlp.to_disk(tmp_path / "nlp")
    DocBin(docs=[reference]).to_disk(tmp_path / "dev.spacy")
    spacy.cli.evaluate(str(tmp_path / "nlp"), tmp_path / "dev.spacy", silent=False, spans_key="coref")
    assert ["muc", "66.67", "100.00", "80.00"] in map(str.split, capsys.readouterr().out.splitlines())


@pytest.mark.parametrize(
    ("config", "error", "message"),
    [
        ({"scores": "upstream"}, ScorerError, "Put 'ilp_coref_mentions'"),
        ({"scores": "no/such"}, ScorerError, "'bundled', 'upstream', or a folder"),
        ({"scores": "upstream", "mentions": "mine"}, SettingError, "set 'given'"),
        ({"scheme": "ace"}, SettingError, "know the schemes"),
        ({"min_confidence": 2.0}, SettingError, "from 0 to 1"),
        ({"span_cluster_prefix": ""}, SettingError, "Give it a name"),
        ({"agreement": ["case"]}, SettingError, "'gender', 'number'"),
        ({"aliases": [["a", "b"], ["b", "c"]]}, SettingError, "one list only"),
        ({"calibration": [1.0]}, SettingError, "ilpcoref tune"),
        ({"decoder": {"@misc": "spacy-ilpcoref.Joint.v1", "max_nodes": -1}}, SettingError, "0 or more"),
        ({"decoder": {"@misc": "spacy-ilpcoref.ILP.v1", "models": "x"}}, SettingError, "c,a,e"),
    ],
)
def test_bad_settings(config, error, message):
    with pytest.raises(error, match=message):
        pipeline(**config)(TEXT)


def test_other_language():
    with pytest.raises(ScorerError, match=r"'en'.*'de'\. Train"):
        spacy.blank("de").add_pipe("ilp_coref")


def test_untrained_scorer():
    nlp = spacy.blank("en")
    nlp.add_pipe("ilp_coref_pairwise")
    with pytest.raises(ScorerError, match=r"untrained.*spacy train"):
        nlp(TEXT)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[: len(data) // 2], "damaged. Reinstall"),
        (lambda data: data[:9000] + bytes([data[9000] ^ 1]) + data[9001:], "damaged. Reinstall"),
        (lambda data: srsly.msgpack_dumps(srsly.msgpack_loads(data) | {"format": 99}), "format 99.*Upgrade"),
    ],
)
def test_damaged_weights(tmp_path, damage, message):
    file = shutil.copytree(BUNDLED, tmp_path / "copy") / "ilp_coref_pairwise" / "component.bin"
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(ScorerError, match=message):
        pipeline(scores=str(tmp_path / "copy"))(TEXT)


def test_a_doc_from_a_later_release(nlp):
    doc = nlp(TEXT)
    doc.spans["coref_clusters_1"].attrs["format"] = 3
    with pytest.raises(FormatError, match="Upgrade"):
        doc._.coref.resolved_text()
