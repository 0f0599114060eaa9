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

FILTERS = """<script>
const [view, other] = document.querySelectorAll(".ilpcoref"), seen = [];
const numbers = (view, selector, test) =>
  [...view.querySelectorAll(selector)].filter(test).map((part) => part.dataset.entity).join("");
const look = (view) => seen.push([
  numbers(view, "button", (button) => button.offsetHeight > 0),
  numbers(view, ".mention", (part) => getComputedStyle(part).backgroundColor !== "rgba(0, 0, 0, 0)"),
  view.querySelector("output").textContent,
]);
const set = (values) => {
  for (const [name, value] of Object.entries(values)) {
    const control = view.querySelector(`[name=${name}]`);
    control.focus();
    control.value = value;
    control.dispatchEvent(new Event("input", {bubbles: true}));
  }
  look(view);
};
const down = () => {
  document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowDown", bubbles: true}));
  return document.activeElement.dataset.entity;
};
for (const words of ["MARSH zoe", "bank", ".*("]) set({words});
set({words: "", type: '"><b> org'});
set({type: "person", words: ""});
seen.push([down(), down()]);
document.activeElement.click();
set({size: 3});
set({type: "", size: ""});
look(other);
document.title = encodeURIComponent(JSON.stringify(seen));
</script>"""


@pytest.fixture
def doc():
    return marked(spacy.blank("en"), NASTY, {"a": "<b>"})


def in_chromium(page, tmp_path):
    """What the page's last script put into its title."""
    if not shutil.which("chromium"):
        assert "ILPCOREF_NEEDS_CHROMIUM" not in os.environ, "install chromium"
        pytest.skip("needs chromium")
    (tmp_path / "a.html").write_text(page, encoding="utf-8")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync"
    flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0) + " dump-dom"
    command = ["chromium", *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={tmp_path}/profile"]
    page = subprocess.run(
        [*command, (tmp_path / "a.html").as_uri()], capture_output=True, text=True, timeout=100
    ).stdout
    return json.loads(unquote(re.search("<title>(.*)</title>", page)[1]))


def test_pointing_and_keys(doc, tmp_path):
    assert in_chromium(doc._.coref.to_html() + PROBE, tmp_path) == [["11", "", "2", "22", ""], doc.text, 2]


def test_search_and_filters(doc, tmp_path):
    text = "[a:Zoë Marsh] runs [b:Norvik]. [a:She] hired [c:Ivo] for [b:the bank], and [c:he] likes [a:her]."
    people = marked(spacy.blank("en"), text, {"a": "person", "b": '"><b> org', "c": "person"})
    seen = in_chromium(people._.coref.to_html() + doc._.coref._repr_html_() + FILTERS, tmp_path)
    assert seen == [
        ["1", "111", "1 of 3 entities"],  # in another order and case, without the accent
        ["2", "22", "1 of 3 entities"],  # by a mention that is not the name
        ["", "", "0 of 3 entities"],
        ["2", "22", "1 of 3 entities"],  # by a type that holds markup
        ["13", "11331", "2 of 3 entities"],
        ["1", "3"],  # the arrow keys pass over a hidden row
        ["1", "111", "1 of 3 entities"],  # by type and size, which lets go of the pinned entity
        ["123", "1213231", "3 of 3 entities"],
        ["12", "1212", "2 of 2 entities"],  # the other view never changed
    ]


def test_text_stays_text(doc):
    manual = displacy.render(doc._.coref.to_displacy(), style="span", manual=True)
    for page in (doc._.coref.to_html(title="<script>alert"), doc._.coref._repr_html_(), manual):
        assert "<script>alert" not in page and "<b> " not in page and "&lt;b&gt;" in page
    assert "\x1bc" not in doc._.coref.to_terminal() and "\x1b[38;5;" in doc._.coref.to_terminal()


def test_crossing_mentions_still_nest():
    doc = spacy.blank("en")("a b c")
    doc.spans["coref_clusters_1"], doc.spans["coref_clusters_2"] = [doc[0:2]], [doc[1:3]]
    assert doc._.coref.to_terminal(color=False).startswith("[a [b]2]1[ c]2\n")
