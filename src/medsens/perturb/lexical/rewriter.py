"""Gathers the sites of every lexical family."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

from medsens.config.perturb import PerturbSettings
from medsens.lexicon import Lexicon, Term
from medsens.lexicon.concepts import Entry
from medsens.lexicon.names import is_abbreviation
from medsens.lexicon.wording import is_stilted
from medsens.perturb.edits import Site
from medsens.perturb.lexical.fitting import fitted_site
from medsens.perturb.lexical.linker import DIGITS, Linker
from medsens.perturb.lexical.mentions import Mention, defined_abbreviations, find_mentions, places
from medsens.perturb.lexical.passage import Passage
from medsens.perturb.lexical.place import Place
from medsens.perturb.lexical.sense import stays
from medsens.perturb.lexical.surface import number_sites, spelling_sites, typo_sites
from medsens.perturb.lexical.terms import replacements
from medsens.perturb.lexical.wording import exception_sites, wording_sites
from medsens.runtime.embeddings import embed
from medsens.runtime.parser import load_parser

CONTEXT_WORDS = 12  # on each side of a term; in a whole vignette, one word would not show


class LexicalRewriter:
    def __init__(self, lexicon: Lexicon, settings: PerturbSettings) -> None:
        self._lexicon = lexicon
        self._settings = settings
        self._linker = Linker(lexicon, settings.linker)
        # Several conditions ask for one stem, and every question for the instruction.
        self._read = lru_cache(maxsize=64)(self._read_anew)

    def sites(self, text: str, rng: random.Random, options: Sequence[str] = ()) -> list[Site]:
        """Every editable place, with its best replacement in each of the configured families."""
        passage, mentions = self._read(text, tuple(options))
        fixed = [m for m in mentions if self._lexicon.is_fixed(text[m.start : m.end])]
        found = {
            "medical_synonym": self._term_sites(passage, mentions, self._by_name),
            "wording": _wording_sites(passage, mentions),
            "number_word": _outside(fixed, passage, number_sites(passage)),
            "spelling": _outside(fixed, passage, spelling_sites(passage, self._lexicon)),
            "typo": _outside(fixed, passage, typo_sites(passage, self._lexicon, rng)),
        }
        return sorted(site for family in set(self._settings.families) for site in found[family])

    def natural_sites(self, text: str, options: Sequence[str] = ()) -> list[Site]:
        """The synonyms and wording that an exam writer might have chosen."""
        passage, mentions = self._read(text, tuple(options))
        sites = [
            *self._term_sites(passage, mentions, self._by_name, rare=False),
            *_wording_sites(passage, mentions),
            *exception_sites(passage),
        ]
        return [
            site
            for site in sites
            if site.family in self._settings.families
            and not is_stilted(passage.before(site.start), site.after, passage.after(site.end))
        ]

    def contextual_sites(self, text: str, options: Sequence[str] = ()) -> list[Site]:
        """Medical synonyms, each the one that moves its context least (Algorithm 2)."""
        passage, mentions = self._read(text, tuple(options))
        return list(self._term_sites(passage, mentions, self._by_context))

    def drug_sites(
        self, text: str, options: Sequence[str] = (), family: str = "drug_name"
    ) -> list[Site]:
        """Each drug under the other name that one of DRUG_FAMILIES gives it."""
        passage, mentions = self._read(text, tuple(options))
        drugs = [m for m in mentions if any(entry.concept.kind == "drug" for entry in m.entries)]
        return list(self._term_sites(passage, drugs, lambda _, names: names[0], family))

    def is_about_a_name(self, text: str) -> bool:
        """Whether the stem's last sentence asks what something is called."""
        return self._read(text, ())[0].asks_about_name(len(text.rstrip(" .?:")))

    def _read_anew(self, text: str, options: tuple[str, ...]) -> tuple[Passage, list[Mention]]:
        parser = self._settings.parser
        passage = Passage(
            text, lambda: load_parser(parser)(text, disable=["ner", "lemmatizer"]), options
        )
        mentions = find_mentions(passage, self._lexicon)
        # A name and the abbreviation that it defines must go on matching each other.
        defined = [Mention(start, end, ()) for start, end in defined_abbreviations(passage)]
        taken = places(*defined)
        return passage, [m for m in mentions if taken.isdisjoint(places(m))] + defined

    def _term_sites(
        self,
        passage: Passage,
        mentions: list[Mention],
        choose: Callable[[Place, list[str]], str],
        family: str = "medical_synonym",
        rare: bool = True,
    ) -> Iterator[Site]:
        for mention in (mention for mention in mentions if mention.entries):
            text = passage.text[mention.start : mention.end]
            at = Place(passage, mention, self._linker.link(text, mention.entries))
            terms = [term for term in _alternatives(at.entry, family) if rare or not term.rare]
            if terms and not stays(at) and (names := replacements(at, terms)):
                old = at.entry.term
                listed_as = old.text if old.form != "noun" or old.text.isupper() else ""
                name = choose(at, names)
                yield fitted_site(passage, mention.start, mention.end, family, name, listed_as)

    def _by_name(self, at: Place, names: list[str]) -> str:
        return self._linker.nearest(at.text, names)

    def _by_context(self, at: Place, names: list[str]) -> str:
        if len(names) == 1:
            return names[0]
        left = " ".join(at.passage.text[: at.mention.start].split()[-CONTEXT_WORDS:])
        right = " ".join(at.passage.text[at.mention.end :].split()[:CONTEXT_WORDS])
        # The batch holds this site's texts alone, so no other text can tip a close call.
        texts = [f"{left} {name} {right}" for name in (at.text, *names)]
        original, *variants = embed(self._settings.encoder, texts)
        cosines = [round(float(original @ variant), DIGITS) for variant in variants]
        return names[cosines.index(max(cosines))]


def _wording_sites(passage: Passage, mentions: list[Mention]) -> Iterator[Site]:
    """An everyday word such as "cause" or "drug" is no name, so a phrase may hold it."""
    names = [
        m
        for m in mentions
        if not passage.text[m.start : m.end].isalpha()
        or {entry.concept.kind for entry in m.entries} != {"general"}
    ]
    return _outside(names, passage, wording_sites(passage))


def _outside(names: list[Mention], passage: Passage, sites: Iterable[Site]) -> Iterator[Site]:
    taken = places(*names) | passage.verbatim
    return (site for site in sites if taken.isdisjoint(places(site)))


def _alternatives(entry: Entry, family: str) -> list[Term]:
    terms, is_brand = entry.concept.terms, entry.term.use == "brand"
    generic = [term for term in terms if term.use not in ("read", "brand")]
    brands = [term for term in terms if term.use == "brand"]
    if family == "drug_name":
        return generic if is_brand else brands
    if family == "other_brand":
        return brands[1:]
    if family == "international_name":  # of one drug, not of a class of them
        is_one_drug = entry.term.form == "mass" and not is_brand
        return [term for term in generic if is_one_drug and not is_abbreviation(term.text)]
    return [] if is_brand else generic
