"""Every public name, argument, setting, registered name and flag of release 0.1.0 is still there."""

import inspect
import json
import re
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import pytest
import spacy

from spacy_ilpcoref.cli import main

FIXTURES = Path(__file__).parent / "fixtures"
RELEASED = json.loads((FIXTURES / "interface.json").read_text())


@pytest.fixture(scope="module")
def nlp():
    return spacy.load(FIXTURES / "pipeline")


def assert_takes(function, released):
    """Each call that the released signature allowed still binds, and its arguments go to the same names."""
    signature, names = inspect.signature(function), [name.rstrip("=?") for name in released]
    positional = [name for name, marked in zip(names, released) if "=" not in marked]
    assert list(signature.bind_partial(*positional).arguments) == positional
    signature.bind(**dict.fromkeys(names))
    signature.bind(**{name: None for name, marked in zip(names, released) if "?" not in marked})


def assert_has(kind, members):
    for name, parameters in members.items():
        assert hasattr(kind, name) or name in kind.__annotations__, name
        if parameters is not None:
            assert_takes(getattr(kind, name), parameters)


def test_every_module_imports():
    assert len([import_module(name) for name in RELEASED["modules"]]) > 100
    assert callable(import_module("spacy_ilpcoref.pipeline.factories").make_resolver)


@pytest.mark.parametrize("place", RELEASED["names"])
def test_importable_names(place):
    module, name = place.split(":")
    value, (parameters, members) = getattr(import_module(module), name), RELEASED["names"][place]
    if parameters is None:
        assert issubclass(value, import_module(module).CorefError) and issubclass(value, ValueError)
    else:
        assert_takes(value, parameters)
        assert_has(value, members)


def test_the_extension(nlp):
    doc = nlp("Marta sold her kayak. She misses it.")
    coref = doc._.coref
    views = (coref, coref.clusters[0], coref.solution, coref.replacements()[0], coref.explain(doc[0], doc[5]))
    for view, members in zip(views, RELEASED["views"].values(), strict=True):
        assert [name for name in members if not hasattr(view, name)] == []
        assert_has(type(view), {name: parameters for name, parameters in members.items() if parameters})
    assert doc[0]._.coref == doc[0:1]._.coref == coref.clusters[0] and coref.prefix == "coref_clusters"
    options = {"mentions": "all", "labels": ["person"], "min_confidence": 0.0, "style": "brackets"}
    assert coref.resolved_text(doc[5:], **options) == "She [Marta] misses it."


@pytest.mark.parametrize("factory", RELEASED["factories"])
def test_factories_and_their_settings(factory):
    nlp, released = spacy.blank("en"), RELEASED["factories"][factory]
    nlp.add_pipe(factory, config=released)
    defaults = nlp.get_factory_meta(factory).default_config
    assert {name: defaults[name] for name in released} == released


@pytest.mark.parametrize("place", RELEASED["registered"])
def test_registered_functions(nlp, place):
    assert_takes(spacy.registry.get(*place.split(":")), RELEASED["registered"][place])


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_flags(command, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "300")
    with suppress(SystemExit):
        main([command, "--help"])
    shown = re.sub(r"\x1b\[[\d;]*m", "", capsys.readouterr().out)
    assert set(RELEASED["flags"][command]) - set(re.findall(r"--?[a-z][\w-]*", shown)) == set()
