"""What is read of Markdown, HTML and subtitles, and that nothing else is ever changed."""

import re
from html.parser import HTMLParser

import pytest
import spacy
from conftest import pipeline
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_ilpcoref.annotations.prose import find_prose, prose_doc
from spacy_ilpcoref.errors import FormatError, SettingError
from spacy_ilpcoref.text.markup import read_prose
from spacy_ilpcoref.text.words import read_words

BLANK = spacy.blank("en")
PIECES = [
    *["Marta", "She", "her", "Zoë", "Zoe\u0308", " ", " ", ". ", "\n", "\n\n", "\r\n", "\t", "\0", "\ufeff"],
    *["*", "**", "_", "`", "```\n", "# ", "- ", "> ", "|", "|---|\n", "[", "](her)", "![", "\\", "    "],
    *["<p>", "</p>", "<b>", "</b>", "<a title='her'>", "<", ">", "<!--", "-->", "<code>", "<br>", "&amp;", "&", "<!["],
    *["WEBVTT\n\n", "00:01.000 --> 00:02.000\n", "<v Marta>", "https://example.org/her"],
]
SOUP = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
MARKUPS = ["markdown", "html", "subtitles"]


def sentences(text, markup):
    find_prose(doc := BLANK(text), markup, BLANK.tokenizer)
    assert doc.text == text
    words = read_words(prose_doc(doc))
    numbers = words.sentences.tolist()
    return [" ".join(t for t, n in zip(words.texts, numbers) if n == number) for number in dict.fromkeys(numbers)]


@pytest.mark.parametrize(
    ("markup", "text", "expected"),
    [
        ("markdown", "# Plan\nShe **left** early\nand ran", ["Plan", "She left early and ran"]),
        ("markdown", "- Ana\n- Bo left\n  1. he ran", ["Ana", "Bo left", "he ran"]),
        ("markdown", "---\ntitle: her\n---\nShe left", ["She left"]),
        ("markdown", "Run `it now` here\n\n```\nit fails\n```\n\n    it too\n", ["Run X here"]),
        ("markdown", "[Ana](https://example.org/her 'she') ![her](a.png) left", ["Ana left"]),
        ("markdown", "[Ana][1] left\n\n[1]: https://example.org/her", ["Ana left"]),
        ("markdown", "See https://example.org/it now", ["See X now"]),
        ("markdown", "| Ana | Bo |\n|---|---|\n| she | he |", ["Ana", "Bo", "she", "he"]),
        ("markdown", "> She left\r\n> early\r\n\r\nHe ran", ["She left early", "He ran"]),
        ("html", "<h1>Plan</h1><p title='she'>Zo&euml;\n<b>left</b></p>", ["Plan", "Zoë left"]),
        ("html", "<ul><li>Ana<li>Bo</ul><!-- it --><script>it < 2</script><pre>it</pre>", ["Ana", "Bo"]),
        ("html", "<P>Run <CODE>it</CODE> here</P><style>it {}</style>", ["Run X here"]),
        (
            "subtitles",
            "WEBVTT\n\nNOTE it\n\n00:01.000 --> 00:02.000\n<v Ana>I left\n\n00:02.000 --> 00:03.000\nearly.",
            ["Ana : I left early ."],
        ),
        ("subtitles", "1\r\n00:00:01,000 --> 00:00:02,000\r\n<i>She left.</i>\r\n", ["She left ."]),
    ],
)
def test_only_the_prose_is_read(markup, text, expected):
    assert sentences(text, markup) == expected


@pytest.mark.parametrize("markup", MARKUPS)
@given(text=SOUP)
def test_the_prose_has_the_offsets_of_any_text(markup, text):
    assert len(read_prose(text, markup)) == len(text)
    sentences(text, markup)


@pytest.fixture(scope="module", params=MARKUPS)
def reader(request):
    return pipeline(scores="fast", markup=request.param)


@settings(max_examples=25)
@given(text=SOUP)
def test_the_output_differs_only_in_the_replacements(reader, text):
    text = f"<p>Marta sold her kayak.</p>\n\n00:01.000 --> 00:02.000\nMarta sold her kayak. {text}"
    coref = reader(text)._.coref
    resolved, changes = coref.resolved_text(min_confidence=0), coref.replacements(min_confidence=0)
    assert changes
    for change in reversed(changes):
        assert text[change.start : change.end] == change.original
        resolved = resolved[: change.new_start] + change.original + resolved[change.new_end :]
    assert resolved == text


@pytest.mark.parametrize(
    ("markup", "text", "expected"),
    [
        ("markdown", "**Marta** left. *She* ran `she`.", "**Marta** left. *Marta* ran `she`."),
        ("html", "<p>Zo&euml; left.</p><p id='She'>She ran.</p>", "<p>Zo&euml; left.</p><p id='She'>Zoë ran.</p>"),
        ("html", "<b>AT&amp;T</b> left. She ran.", "<b>AT&amp;T</b> left. AT&amp;T ran."),
    ],
)
def test_hints_outlive_the_splitting_of_tokens_and_names_are_escaped(markup, text, expected):
    nlp = pipeline(scores="fast", markup=markup)
    doc = nlp(text)
    places = (re.search(pattern, text).span() for pattern in (r"Marta|Zo&euml;|AT&amp;T", r"She(?=\*? ran)"))
    doc._.coref.must_link(*(doc.char_span(*place) for place in places))
    assert nlp(doc)._.coref.resolved_text() == expected


def test_without_the_setting_marks_stay_out_of_mentions():
    doc = pipeline(scores="fast", singletons=True)("**Ilse Brandvold** bought:\n- a red kayak\n- the paddle\n* a map")
    texts = [span.text for cluster in doc._.coref.clusters for span in cluster]
    assert "Ilse Brandvold" in texts and not [text for text in texts if re.search(r"[*\n]", text)]


def test_an_unknown_markup_is_refused():
    with pytest.raises(SettingError, match="markup is one of"):
        pipeline(markup="rst")


CUES = "1\n00:00:01,000 --> 00:00:02,000\nAcme says {}\n\n2\n00:00:02,000 --> 00:00:03,000\n{} it.\n"


@pytest.mark.parametrize(
    ("markup", "shape"),
    [
        ("subtitles", CUES),
        ("subtitles", CUES.replace("\n", "\r\n")),
        ("subtitles", "WEBVTT\n\n00:01.000 --> 00:02.000\nAcme says {}\n{} it."),
        ("markdown", "> Acme says {}\n> {} it."),
        ("markdown", "Acme says **{}** really [{}](they.md) it."),
        ("html", "<p>Acme says {} <i>really</i>&nbsp;<b class='a b'>{}</b> it.</p>"),
    ],
)
def test_the_markup_between_a_pronoun_and_its_verb_stays_in_place(markup, shape):
    text = shape.format("they", "want")
    find_prose(doc := BLANK(text), markup, BLANK.tokenizer)
    doc.spans["coref_clusters_1"] = [doc.char_span(*re.search(word, text).span()) for word in ("Acme", "they")]
    assert doc._.coref.resolved_text() == shape.format("Acme", "wants")
    bracketed = "they \\[Acme\\]" if markup == "markdown" else "they [Acme]"
    assert doc._.coref.resolved_text(style="brackets") == shape.format(bracketed, "want")


def test_a_phrase_that_is_replaced_leaves_its_tags():
    text = "<p>Acme grew. We like <a href='a b'>the big</a> <b>firm</b> now.</p>"
    find_prose(doc := BLANK(text), "html", BLANK.tokenizer)
    doc.spans["coref_clusters_1"] = [doc.char_span(*re.search(word, text).span()) for word in ("Acme", "the.*firm")]
    assert doc._.coref.resolved_text(mentions="all") == "<p>Acme grew. We like <a href='a b'>Acme</a><b></b> now.</p>"


def test_the_view_lists_a_name_without_its_markup():
    text = "<p><b>Zo&euml;</b> Holt left. She ran.</p>"
    find_prose(doc := BLANK(text), "html", BLANK.tokenizer)
    doc.spans["coref_clusters_1"] = [doc.char_span(*re.search(word, text).span()) for word in ("Zo.*Holt", "She")]
    assert "Zoë Holt" in doc._.coref.to_html()


@pytest.mark.parametrize("tag", ["<a ", "<!-- ", "</a "])
def test_tags_that_never_end_are_limited(tag):
    parser, found = HTMLParser(), []
    parser.handle_data = found.append
    parser.feed(tag)
    parser.close()
    if not found:
        pytest.skip("this Python drops such a tag with all that follows it")
    assert "She left" in str(read_prose(f"{tag * 20}She left", "html"))
    with pytest.raises(FormatError, match="More than 20 tags"):
        read_prose(tag * 5000, "html")
