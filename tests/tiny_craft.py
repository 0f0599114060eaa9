from spacy_ilpcoref.formats.marked import unmark


def write_article(root, name, marked):
    """An article in CRAFT's layout, from marked text. Returns the path of its annotation."""
    text, marks = unmark(marked, name)
    annotations = "".join(
        f'<annotation id="m{n}"><class id="Noun Phrase"/><span id="s{n}" start="{start}" end="{end}">'
        f"{text[start:end]}</span></annotation>"
        for n, (start, end, _) in enumerate(marks)
    )
    graph = "".join(
        f'<vertex annotation="m{n}" id="v{n}"/>'
        f'<triple id="t{n}" subject="chain-{mark.entity}" property="Coreferring strings" object="v{n}"/>'
        for n, mark in enumerate(marks)
    )
    path = root / "coreference-annotation" / "knowtator-2" / f"{name}.xml"
    xml = f"<knowtator-project><document>{annotations}<graph-space>{graph}</graph-space></document></knowtator-project>"
    for file, content in ((root / "articles" / "txt" / f"{name}.txt", text), (path, xml)):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content, encoding="utf-8")
    return path
