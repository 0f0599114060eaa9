"""Tune the decoder's weights and calibrate the confidences, on development data.

It prints the two config blocks to use with these scorers. The calibration is fitted on the first corpus.
"""

from __future__ import annotations

import argparse
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpora", type=Path, nargs="+", metavar="DEV.spacy")
    parser.add_argument("--scores", default="bundled", help="the folder of trained scorers (default: %(default)s)")
    parser.add_argument("--lang", default="en", help="their language (default: %(default)s)")


def run(arguments: argparse.Namespace) -> None:
    from ..pipeline.decoders import joint
    from ..training import tuning

    corpora = [tuning.score_corpus(arguments.scores, path, lang=arguments.lang) for path in arguments.corpora]
    weights = tuning.tune(corpora, lambda line: print(line, file=sys.stderr))
    calibration = tuning.calibrate(corpora[0], tuning.decode(corpora[0], joint(**weights)))
    print(f"[components.ilp_coref]\ncalibration = {calibration}\n")
    print('[components.ilp_coref.decoder]\n@misc = "spacy-ilpcoref.Joint.v1"')
    print("\n".join(f"{name} = {value}" for name, value in weights.items()))
