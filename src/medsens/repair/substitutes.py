"""An instruction's words, and what can stand for each without changing its meaning."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import yaml

from medsens.answers.reader.formats import format_test
from medsens.conditions.tools import Tools
from medsens.errors import MedsensError
from medsens.perturb.edits import Site, apply_sites
from medsens.seeds import seeded

_BUNDLED = yaml.safe_load((Path(__file__).parent / "data" / "substitutes.yaml").read_bytes())
_FAMILIES = ("medical_synonym", "wording", "spelling")  # a typo is no repair
# Keys and templates, which a reply must match to the letter.
_LITERAL = re.compile(r"""(?s)["“][^"”]*["”]|(?<!\w)['‘].*?['’](?!\w)|`[^`]*`|\{.*\}|<[^>]*>""")
_WORD = re.compile(r"\w+(?:['’-]\w+)*")
_ARTICLE = re.compile(r"\b([Aa])n? $")


class Word(NamedTuple):
    text: str
    removal: Site
    substitutes: tuple[Site, ...]


def lexicon_sites(instruction: str, tools: Tools) -> list[Site]:
    """The study's own lexical edits, where its meaning check accepts them."""
    sites = tools.lexical.sites(instruction, seeded(tools.config.seed, "repair"))
    return tools.passing(instruction, [site for site in sites if site.family in _FAMILIES])


def editable_words(
    instruction: str, own: Mapping[str, Sequence[str]], more: Iterable[Site] = ()
) -> list[Word]:
    """Each word outside quotes, with the substitutes of the phrases that hold it."""
    literal = {at for match in _LITERAL.finditer(instruction) for at in range(*match.span())}

    def keeps_form(site: Site) -> bool:
        new = apply_sites(instruction, [site]).text
        return (
            new != instruction
            and literal.isdisjoint(range(site.start, site.end))
            and _LITERAL.findall(new) == _LITERAL.findall(instruction)
            and (format_test(new) is None) == (format_test(instruction) is None)
        )

    sites = [*_bundled(instruction), *more]
    for old, news in own.items():
        found = [site for new in news for site in _sites(instruction, old, new)]
        if not any(map(keeps_form, found)):
            raise MedsensError(
                f"repair.substitutes: '{old}' cannot be replaced. It must be in the instruction, "
                "outside quotes, and a substitute must keep the quoted keys and the reply's format."
            )
        sites = found + sites
    distinct = {apply_sites(instruction, [site]).text: site for site in sites if keeps_form(site)}
    return [
        Word(
            word[0],
            Site(word.start(), word.end() + instruction.startswith(" ", word.end()), "removal", ""),
            tuple(s for s in distinct.values() if s.start < word.end() and word.start() < s.end),
        )
        for word in _WORD.finditer(instruction)
        if word.start() not in literal
    ]


def _bundled(instruction: str) -> Iterator[Site]:
    for entry in _BUNDLED:
        context = entry.get("left", ""), entry.get("right", "")
        for old in entry["words"]:
            for new in entry["words"]:
                yield from _sites(instruction, old, new, *context)


def _sites(text: str, old: str, new: str, left: str = "", right: str = "") -> Iterator[Site]:
    for match in re.finditer(rf"(?<![\w-]){re.escape(old)}(?![\w-])", text, re.IGNORECASE):
        before, after = text[: match.start()], text[match.end() :].lstrip()
        if re.search(rf"(?:{left})\s*$", before, re.I) and re.match(right, after, re.I):
            word = new[0].upper() + new[1:] if match[0][0].isupper() else new
            start = match.start()
            if article := _ARTICLE.search(before):
                start, word = article.start(), f"{article[1]}{'n' * (word[0] in 'aeiou')} {word}"
            yield Site(start, match.end(), "wording", word)
