"""Each way of shipping, installed into a new venv outside the checkout."""

import shutil
import subprocess
import sys
import zipfile

import pytest
from conftest import ROOT, TEXT

RESOLVE = f"print(nlp({TEXT!r})[5]._.coref.main); assert 'torch' not in sys.modules"


def run(*command, cwd=None):
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True, cwd=cwd).stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    shutil.copytree(ROOT / "spacy_ilpcoref", folder / "spacy_ilpcoref", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", "docs/model-card.md"):
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    run("git", "init", "-q", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-qm", "Test", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--installer", "uv", "--outdir", folder, source)
    return next(folder.glob("*.whl"))


def install(folder, *requirements):
    run(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    python = folder / "venv" / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    run(sys.executable, "-m", "uv", "pip", "install", "-q", "--python", python, *requirements)
    return python


@pytest.fixture(scope="module")
def python(wheel, tmp_path_factory):
    return install(tmp_path_factory.mktemp("installed"), wheel)


def test_wheel(wheel, python, tmp_path):
    assert wheel.name.endswith("py3-none-any.whl") and wheel.stat().st_size <= 60_000_000
    assert any(name.endswith("model-card.md") for name in zipfile.ZipFile(wheel).namelist())
    program = f"import spacy, sys; nlp = spacy.blank('en'); nlp.add_pipe('ilp_coref'); {RESOLVE}"
    assert run(python, "-c", program, cwd=tmp_path) == "Marta\n"
    assert "ilpcoref" in run(python.with_name("ilpcoref"), "resolve", "--text", TEXT, "--format", "html", cwd=tmp_path)


def test_the_wheel_fine_tunes_on_three_gum_documents(python, corpora, tmp_path):
    gum, ilpcoref = corpora / "gum" / "dep", python.with_name("ilpcoref")
    (tmp_path / "train").mkdir()
    for name in ("GUM_bio_galois", "GUM_news_crane", "GUM_voyage_vavau"):
        shutil.copy(gum / f"{name}.conllu", tmp_path / "train")
    options = "--dev", gum / "GUM_bio_byron.conllu", "--output", "mine", "--max-steps", 10
    assert "after" in run(ilpcoref, "finetune", "train", *options, cwd=tmp_path)
    program = "import spacy, sys; nlp = spacy.blank('en'); nlp.add_pipe('ilp_coref', config={'scores': 'mine'})"
    assert run(python, "-c", f"{program}; {RESOLVE}", cwd=tmp_path) == "Marta\n"


def test_git_url(source, tmp_path):
    python = install(tmp_path, f"git+{source.as_uri()}")
    assert "Marta misses" in run(python.with_name("ilpcoref"), "resolve", "--text", TEXT, cwd=tmp_path)


def test_spacy_package(wheel, tmp_path):
    run(sys.executable, "-m", "spacy", "assemble", ROOT / "configs" / "package.cfg", tmp_path / "pipeline")
    run(sys.executable, "-m", "spacy", "package", tmp_path / "pipeline", tmp_path, "--name", "demo", "--build", "none")
    package = next(tmp_path.glob("en_demo-*"))
    assert "spacy-ilpcoref" in (package / "meta.json").read_text().replace("_", "-")
    python = install(tmp_path, wheel, package)
    assert run(python, "-c", f"import spacy, sys; nlp = spacy.load('en_demo'); {RESOLVE}", cwd=tmp_path) == "Marta\n"
