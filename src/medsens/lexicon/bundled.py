"""The model-written lexicon; data/README.md describes its notation."""

import re
from collections.abc import Iterator
from typing import cast

from medsens.lexicon.concepts import Concept, Form, Term, Use
from medsens.lexicon.files import DATA, headed_lines

SOURCE = "bundled (model-written)"
_FORMS: dict[str, Form] = {"+": "count", "-": "mass", "^": "plural"}
_USES: dict[str, Use] = {"<": "read", ">": "write", "@": "brand"}
_MARKS = "".join([*_FORMS, *_USES, "!", "~"])


def bundled_concepts() -> Iterator[Concept]:
    for path in sorted((DATA / "concepts").glob("*.txt")):
        for heading, line in headed_lines(path):
            kind, form = heading.split()
            terms = tuple(_term(name.strip(), cast(Form, form)) for name in line.split("|"))
            slug = re.sub(r"\W+", "-", terms[0].text.lower())
            yield Concept(f"MEDSENS:{slug}", terms, SOURCE, kind)


def _term(name: str, form: Form) -> Term:
    text = name.lstrip(_MARKS)
    use: Use = "both"
    marks = name.removesuffix(text)
    for mark in marks:
        form, use = _FORMS.get(mark, form), _USES.get(mark, use)
    return Term(text, form, use, alone="!" in marks, rare="~" in marks)
