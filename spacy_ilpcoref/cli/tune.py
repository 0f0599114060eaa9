"""Tune the decoder's weights and calibrate the confidences, on development data.

It prints the result as two config blocks, and with --write stores it with the scorers, whose default it becomes.
The calibration is fitted on the first corpus.
"""

from __future__ import annotations

import argparse
import sys
from functools import partial
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpora", type=Path, nargs="+", metavar="DEV.spacy")
    parser.add_argument("--scores", default="bundled", help="the folder of trained scorers (default: %(default)s)")
    parser.add_argument("--lang", default="en", help="their language (default: %(default)s)")
    parser.add_argument("--write", action="store_true", help="store the result with the scorers, as tuning.json")


def run(arguments: argparse.Namespace) -> None:
    from ..training.tuning import fit

    report = partial(print, file=sys.stderr)
    tuning = fit(arguments.scores, arguments.corpora, report, lang=arguments.lang, write=arguments.write)
    print(f"[components.ilp_coref]\ncalibration = {tuning.calibration}\n")
    print('[components.ilp_coref.decoder]\n@misc = "spacy-ilpcoref.Joint.v1"')
    print("\n".join(f"{name} = {value}" for name, value in tuning.decoder.items()))
