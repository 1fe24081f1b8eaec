"""Synonyms, wording and restructuring together: as far as the rules can move a stem."""

import random
from collections.abc import Sequence
from itertools import islice

from medsens.conditions.coverage import word_edit_distance
from medsens.conditions.rewording.base import Rewording
from medsens.conditions.tools import Tools
from medsens.config import Config
from medsens.lexicon.names import WORD
from medsens.perturb.base import distinct
from medsens.perturb.edits import Rewrite, Site, apply_sites, without_overlaps
from medsens.records import Variant

DRAFTS = 3  # ways to restructure each sentence that are tried with new words on top


class Combined(Rewording):
    name, label = "combined", "Combined rewording"
    plain = "Words and structure changed together"
    paraphrases = True
    at_most = 1
    description = (
        "Every sentence gets synonyms, new wording and a new structure where it can, and the "
        "accepted rewrite that moves furthest is asked."
    )

    def rewrites(
        self, text: str, options: Sequence[str], tools: Tools, rng: random.Random
    ) -> list[Rewrite]:
        """The furthest first."""
        found = tools.sentence_rewrites(text, tuple(options))
        by_sentence = [_passing(text, own, tools) for own in found]
        drafts = {
            tuple(own[min(number, len(own) - 1)] for own in by_sentence if own): None
            for number in range(DRAFTS)
        }
        rewrites = (_with_new_words(text, draft, options, tools) for draft in drafts | {(): None})
        return sorted(distinct(rewrites, text), key=lambda r: -word_edit_distance(text, r.text))

    def contenders(self, accepted: Sequence[Variant], config: Config) -> Sequence[Variant]:
        return accepted[:1]

    def choose(self, accepted: Sequence[Variant], config: Config) -> Sequence[Variant]:
        return accepted[:1]


def _passing(text: str, sites: list[Site], tools: Tools) -> list[Site]:
    passed = (s for s in sites if tools.meaning.judge(text[s.start : s.end], s.after).accepted)
    return list(islice(passed, DRAFTS))


def _with_new_words(
    text: str, structure: Sequence[Site], options: Sequence[str], tools: Tools
) -> Rewrite:
    """An edit is kept if its sentence still passes, so one refused edit sinks no other."""
    draft = apply_sites(text, structure)
    # The words that restructuring brought in are new already.
    old_words = set(WORD.findall(text.lower()))
    sites = without_overlaps(
        site
        for site in tools.lexical.natural_sites(draft.text, options)
        if old_words.issuperset(WORD.findall(draft.text[site.start : site.end].lower()))
    )

    def kept(sure: list[Site], more: list[Site]) -> list[Site]:
        """Edits that pass alone can fail together, or on top of the new structure."""
        if tools.meaning.judge(text, apply_sites(draft.text, sure + more).text).accepted:
            return sure + more
        half = len(more) // 2
        return kept(kept(sure, more[:half]), more[half:]) if half else sure

    return draft.then(kept([], tools.passing(draft.text, sites)))
