"""Draws the plots of the docs, or those that are named: python benchmarks/plots.py [NAME...]

It reads what the other benchmarks and `spacy project run papers` left in results/.
"""

import json
import sys

import matplotlib.pyplot as plt
from common import RESULTS, ROOT

# MELA on ACE, from Tables 2 and 3 of Denis and Baldridge (2009).
ACE = {
    "COREF closest": 65.9,
    "COREF above .5": 66.1,
    "CASCADE a→c": 67.1,
    "CASCADE e→c": 65.1,
    "CASCADE a,e→c": 64.8,
    "ILP c,a": 66.7,
    "ILP c,e": 67.3,
    "ILP c,a,e": 68.5,
    "ILP c,a,e trans": 69.7,
    "ORACLE a,c": 72.7,
    "ORACLE e,c": 69.4,
    "ORACLE a,e,c": 80.2,
}


def load(name):
    return json.loads((RESULTS / f"{name}.json").read_text(encoding="utf-8"))


def papers(axes):
    series = {"ACE, published": ACE}
    for corpus, title in (("gum", "GUM, measured"), ("litbank", "LitBank, measured")):
        series[title] = {name: 100 * load(f"papers-{corpus}")[name]["figures"]["mela"]["f"] for name in ACE}
    for number, (title, mela) in enumerate(series.items()):
        changes = [mela[name] - mela["COREF closest"] for name in list(ACE)[1:]]
        axes.barh([row + (number - 1) * 0.28 for row in range(len(changes))], changes, 0.28, label=title)
    axes.set_yticks(range(len(ACE) - 1), list(ACE)[1:])
    axes.invert_yaxis()
    axes.set(xlabel="MELA, against closest-first")
    axes.legend()


def confidence(axes):
    curve = load("accuracy-test-bundled-numpy")["curve"]
    axes.margins(0.08)
    axes.plot(*([100 * point[part] for point in curve.values()] for part in "rp"), marker="o")
    for least, point in curve.items():
        axes.annotate(least, (100 * point["r"], 100 * point["p"]), (5, 3), textcoords="offset points")
    axes.set(xlabel="MUC recall", ylabel="MUC precision", title="min_confidence on GUM test")


def scaling(axes):
    rows = load("solver-written_out-bundled")
    for key, title in (("written out", "HiGHS alone, with every row"), ("ours", "presolve and lazy rows")):
        axes.loglog(list(map(int, rows)), [row[key] for row in rows.values()], marker="o", label=title)
    for count, row in rows.items():
        text = f"{'over ' if row['stopped'] else ''}{row['ratio']:,.0f}×"
        axes.annotate(text, (int(count), row["written out"]), (8, -14), textcoords="offset points", ha="center")
    axes.set_xticks(list(map(int, rows)), list(rows))
    axes.minorticks_off()
    axes.margins(x=0.1)
    axes.set(xlabel="mentions", ylabel="CPU seconds a text", title="The same full program, solved in two ways")
    axes.legend()


def main(names):
    plots = {draw.__name__: draw for draw in (papers, confidence, scaling)}
    if unknown := set(names) - plots.keys():
        sys.exit(f"There is no plot {sorted(unknown)}, only {list(plots)}.")
    for name in names or plots:
        figure, axes = plt.subplots(figsize=(6.4, 4.6 if name == "papers" else 3.6), layout="constrained")
        plots[name](axes)
        axes.grid(alpha=0.25)
        figure.savefig(ROOT / "docs" / "images" / f"{name}.png", dpi=100)


if __name__ == "__main__":
    main(sys.argv[1:])
