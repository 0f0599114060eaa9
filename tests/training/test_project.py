"""The workflows of project.yml, run by spaCy on tiny corpora."""

import json
import shutil
import subprocess
import sys
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
import srsly
from conftest import ROOT, TEXT, pipeline
from tiny_craft import write_article

from spacy_ilpcoref.errors import FormatError, SettingError
from spacy_ilpcoref.training import assets

GUM = {"train": "GUM_bio_a", "dev": "GUM_bio_b", "test": "GUM_bio_c"}
# No model links the verbs, so these links can only have been learned.
ARTICLE = "Mouse {0} [a:grew] in March, and later it [a:shrank]."
CONLLU = """# newdoc id = {0}
# global.Entity = eid-etype
1\tMarta\t_\t_\t_\t_\t2\tnsubj\t_\tEntity=(1-person)
2\thurt\t_\t_\t_\t_\t0\troot\t_\t_
3\therself\t_\t_\t_\t_\t2\tobj\t_\tEntity=(1-person)

"""
CONLL = "#begin document ({0}); part 000\n0\tMarta\t(1)\n1\thurt\t_\n2\therself\t(1)\n\n#end document\n"


def spacy_project(folder, *arguments):
    command = [sys.executable, "-m", "spacy", "project", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def write_corpora(root):
    for number in range(30):
        write_article(root / "craft", str(number), ARTICLE.format(number))
    files = {"splits.md": "".join(f"## {split}\n{name}\n" for split, name in GUM.items())}
    for name in GUM.values():
        files |= {f"dep/{name}.conllu": CONLLU.format(name), f"coref/ontogum/conll/{name}.conll": CONLL.format(name)}
    for name, text in files.items():
        (root / "gum" / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "gum" / name).write_text(text, encoding="utf-8")
    shutil.copytree(root / "gum", root / "ontogum-train")


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A copy of the project whose assets are tiny corpora, fetched from a local server that is then gone."""
    monkeypatch.delenv(assets.VARIABLE, raising=False)
    folder, served = tmp_path / "project", tmp_path / "served"
    for name in ("benchmarks", "configs"):
        shutil.copytree(ROOT / name, folder / name)
    write_corpora(served)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served)) as server:
        sources = {}
        for name in ("craft", "gum", "ontogum-train"):
            with tarfile.open(served / f"{name}.tar.gz", "w:gz") as archive:
                archive.add(served / name, name)
            source = {"url": f"http://127.0.0.1:{server.server_port}/{name}.tar.gz", "folder": ".", "files": ["*"]}
            sources[name] = source | {"sha256": assets.digest(served / name, source)}
        listed = [{"url": s["url"], "dest": str(assets.archive_path(Path("assets"), s))} for s in sources.values()]
        srsly.write_yaml(folder / "project.yml", srsly.read_yaml(ROOT / "project.yml") | {"assets": listed})
        (folder / "assets").mkdir()
        srsly.write_json(folder / "assets" / "corpora.json", sources)
        threading.Thread(target=server.serve_forever).start()
        try:
            spacy_project(folder, "assets")
        finally:
            server.shutdown()
    return folder


def test_spacy_downloads_the_archives_that_fetch_looks_for():
    from weasel.cli.assets import convert_asset_url

    sources = srsly.read_json(ROOT / "assets" / "corpora.json").values()
    addresses = {assets.archive_path(Path("assets"), source).as_posix(): source["url"] for source in sources}
    listed = srsly.read_yaml(ROOT / "project.yml")["assets"]
    assert listed
    for asset in listed:
        assert convert_asset_url(asset["url"]) == asset["url"]
        assert (
            addresses[asset["dest"]] == asset["url"].replace("codeload.", "").replace("tar.gz", "archive") + ".tar.gz"
        )


def test_the_craft_workflow_learns_and_its_scorers_can_be_packaged(project):
    spacy_project(project, "run", "craft", ".", "--vars.scores", "fast", "--vars.articles", "20")
    curve = json.loads((project / "results" / "craft-test-fast.json").read_text())
    assert curve["20"]["craft test"][0] > curve["0"]["craft test"][0]
    assert pipeline(scores=str(project / "training" / "craft" / "fast-20"))(TEXT)._.coref.solution

    shutil.copytree(project / "training" / "craft" / "fast-20", project / "training" / "bundled" / "model-best")
    assert "CoNLL" in spacy_project(project, "run", "evaluate")
    shutil.rmtree(project / "packages")
    spacy_project(project, "run", "package")
    assert len(list(project.glob("packages/en_ilpcoref-*/dist/*.whl"))) == 1


def test_a_broken_archive_and_an_unknown_corpus_are_named(tmp_path, monkeypatch):
    monkeypatch.delenv(assets.VARIABLE, raising=False)
    source = {"url": (tmp_path / "gone" / "a.tar.gz").as_uri(), "folder": ".", "files": ["*"], "sha256": "0"}
    srsly.write_json(tmp_path / "corpora.json", {"one": source})
    (tmp_path / "archives").mkdir()
    assets.archive_path(tmp_path, source).write_text("half")
    with pytest.raises(FormatError, match=r"Remove .*a\.tar\.gz"):
        list(assets.fetch(tmp_path))
    with pytest.raises(SettingError, match="lacks"):
        list(assets.fetch(tmp_path, ["two"]))
