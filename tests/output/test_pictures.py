import json
import os
import re
import shutil
import subprocess
from urllib.parse import unquote

import pytest
import spacy
from conftest import marked
from spacy import displacy

NASTY = "[a:<script>alert(1)</script> Ann] met [b:[a:her] \x1bc & co]. [b:They] left."
PROBE = """<script>
const lit = () => [...document.querySelectorAll(".mention.lit")].map((part) => part.dataset.entity).join("");
const send = (target, event) => { target.dispatchEvent(event); return lit(); };
const mention = document.querySelector(".mention .mention"), button = document.querySelector("button");
const seen = ["mouseover", "mouseout"].map((type) => send(mention, new MouseEvent(type, {bubbles: true})));
button.focus();
send(button, new KeyboardEvent("keydown", {key: "ArrowDown", bubbles: true}));
seen.push(document.activeElement.dataset.entity);
document.activeElement.click();
seen.push(send(mention, new MouseEvent("mouseout", {bubbles: true})));
seen.push(send(button, new KeyboardEvent("keydown", {key: "Escape", bubbles: true})));
document.querySelectorAll("sub").forEach((number) => number.remove());
const text = document.querySelector(".text").textContent;
document.title = encodeURIComponent(JSON.stringify([seen, text, document.scripts.length]));
</script>"""


@pytest.fixture
def doc():
    return marked(spacy.blank("en"), NASTY, {"a": "<b>"})


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_in_chromium(doc, tmp_path):
    (tmp_path / "a.html").write_text(doc._.coref.to_html() + PROBE, encoding="utf-8")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync"
    flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0) + " dump-dom"
    command = ["chromium", *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={tmp_path}/profile"]
    page = subprocess.run(
        [*command, (tmp_path / "a.html").as_uri()], capture_output=True, text=True, timeout=100
    ).stdout
    assert json.loads(unquote(re.search("<title>(.*)</title>", page)[1])) == [["11", "", "2", "22", ""], doc.text, 2]


def test_text_stays_text(doc):
    manual = displacy.render(doc._.coref.to_displacy(), style="span", manual=True)
    for page in (doc._.coref.to_html(title="<script>alert"), doc._.coref._repr_html_(), manual):
        assert "<script>alert" not in page and "<b> " not in page and "&lt;b&gt;" in page
    assert "\x1bc" not in doc._.coref.to_terminal() and "\x1b[38;5;" in doc._.coref.to_terminal()


def test_crossing_mentions_still_nest():
    doc = spacy.blank("en")("a b c")
    doc.spans["coref_clusters_1"], doc.spans["coref_clusters_2"] = [doc[0:2]], [doc[1:3]]
    assert doc._.coref.to_terminal(color=False).startswith("[a [b]2]1[ c]2\n")
