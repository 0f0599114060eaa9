"""The new rule and the new format of docs/architecture.md work with one file and one line each."""

import os
import re
import shutil
import subprocess
import sys

from conftest import ROOT

PROGRAM = """
import spacy
from spacy_ilpcoref.cli import main

for constraints in ({}, {"numbers": {"@misc": "my.Numbers.v1"}}):
    nlp = spacy.blank("en")
    nlp.add_pipe("ilp_coref", config={"scores": "fast", "mentions": "given", "constraints": constraints,
                                      "decoder": {"link_shift": 50.0}})
    doc = nlp.make_doc("Room 12 faces room 14")
    doc.spans["given"] = [doc[:2], doc[3:]]
    print(len(nlp(doc)._.coref.clusters))
raise SystemExit(main(["convert", "story.tagged", "story.jsonl"]))
"""


def test_a_new_rule_and_a_new_format(tmp_path):
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    package = shutil.copytree(ROOT / "spacy_ilpcoref", tmp_path / "spacy_ilpcoref")
    for name, code in re.findall(r"^```python\n# (\S+)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        (tmp_path / name).write_text(code, encoding="utf-8")
    rule_line, format_line = re.findall(r"^```text\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    rules, registry = package / "rules" / "__init__.py", package / "formats" / "registry.py"
    rules.write_text(rules.read_text("utf-8") + rule_line, "utf-8")
    registry.write_text(registry.read_text("utf-8").replace('    "ace":', f'{format_line}    "ace":'), "utf-8")
    (tmp_path / "story.tagged").write_text("Ann a\nleft\n\nShe a\nran\n")

    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    output = subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=tmp_path, env=environment, text=True)
    assert output.split()[:2] == ["1", "0"]
    assert "[[[0,0],[2,2]]]" in (tmp_path / "story.jsonl").read_text().replace(" ", "")
