import io
import sys

import pytest

from spacy_ilpcoref.cli import main
from spacy_ilpcoref.terminal import print_any_character

NAME = "a\x1b]0;title\x07\x9b\r\u202eé"


@pytest.mark.parametrize("command", [["resolve"], ["score", "b.conll"], ["convert", "b.conll"], ["evaluate"]])
def test_a_files_name_sends_no_codes(command, capsys):
    assert main([command[0], f"{NAME}.conll", *command[1:]]) == 2
    assert r"a\x1b]0;title\x07\x9b\r\u202eé.conll" in capsys.readouterr().err


def test_an_arrow_is_printed_in_cp1252(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252", newline="\n"))
    print_any_character()
    print("é→c", flush=True)
    assert sys.stdout.buffer.getvalue() == b"\xe9\\u2192c\n"
