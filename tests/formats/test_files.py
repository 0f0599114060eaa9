import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import ROOT

from spacy_ilpcoref.cli import main
from spacy_ilpcoref.errors import FormatError
from spacy_ilpcoref.formats.files import read_up_to, replacing

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs POSIX modes, links and pipes")


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_a_replaced_file_keeps_its_mode_and_its_link(tmp_path, mode):
    real, link = tmp_path / ("a" * 255), tmp_path / "link"
    real.write_text("old")
    real.chmod(mode)
    link.symlink_to(real)
    with replacing(link) as temporary:
        assert stat.S_IMODE(temporary.stat().st_mode) == 0o600
        temporary.write_text("new")
    assert link.is_symlink() and (real.read_text(), stat.S_IMODE(real.stat().st_mode)) == ("new", mode)


def test_a_failure_leaves_the_old_file(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(KeyError), replacing(tmp_path / "a") as temporary:
        temporary.write_text("half")
        raise KeyError
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_convert_writes_into_a_named_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "a.conllu")
    with ThreadPoolExecutor() as threads:
        read = threads.submit(pipe.read_text)
        assert main(["convert", str(ROOT / "tests/data/sample.conll"), str(pipe)]) == 0
    assert "Entity=" in read.result() and pipe.is_fifo()


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    (tmp_path / "a").write_bytes(b"abc")
    with (tmp_path / "a").open("rb") as file:
        with pytest.raises(FormatError, match="larger than the limit"):
            read_up_to(file, 2, "a")
        assert read_up_to(file, 3, "a") == b"abc"
