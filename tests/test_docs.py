"""The examples of the manual run."""

import inspect
import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest
import spacy
from conftest import ROOT, TEXT

from spacy_ilpcoref.cli import main

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(f"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(blocks(page, "python")), page.name, "exec", dont_inherit=True), {"__name__": "example"})


@pytest.mark.parametrize("page", ["command-line.md", "files.md", "formats.md"])
def test_command_line_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "articles").mkdir()
    for name, text in (("story.txt", TEXT), ("articles/a.txt", TEXT), ("posts.jsonl", json.dumps({"body": TEXT}))):
        (tmp_path / name).write_text(text)
    (tmp_path / "reviews.csv").write_text(f"id,body\n1,{TEXT}\n")
    shutil.copy(ROOT / "tests" / "data" / "sample.conllu", "gold.conllu")
    lines = "".join(blocks(ROOT / "docs" / page, "sh")).splitlines()
    assert {line: main(shlex.split(line)[1:]) for line in lines} == dict.fromkeys(lines, 0) != {}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target


def test_every_setting_and_registered_name_is_listed():
    nlp, page = spacy.blank("en"), (ROOT / "docs" / "settings.md").read_text(encoding="utf-8")
    factories = [name for name in spacy.registry.factories.get_all() if name.startswith("ilp_coref")]
    names = [*factories, *(key for name in factories for key in nlp.get_factory_meta(name).default_config)]
    for section in ("architectures", "misc", "readers", "scorers"):
        for name, function in getattr(spacy.registry, section).get_all().items():
            if name.startswith("spacy-ilpcoref."):
                names += [name.removeprefix("spacy-ilpcoref."), *inspect.signature(function).parameters]
    assert [name for name in names if f"`{name}`" not in page] == []


def test_fine_tuning_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = ROOT / "docs" / "finetuning.md"
    (tmp_path / "reports").mkdir()
    for name in ("train.txt", "dev.txt"):
        (tmp_path / name).write_text(blocks(page, "text")[0])
    (tmp_path / "reports" / "a.txt").write_text(TEXT)
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *arguments = shlex.split(line)
        if program == "ilpcoref":
            assert main(arguments) == 0, line
        elif "project" not in arguments:  # tests/training/test_project.py runs the workflow
            subprocess.run([sys.executable, *arguments], check=True)
    assert "[a:Marta]" in (tmp_path / "draft.marked").read_text()
