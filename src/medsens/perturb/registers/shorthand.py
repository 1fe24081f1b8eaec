"""Writes a stem as a ward note, and a ward note out in full."""

import re
from collections.abc import Sequence

from medsens.lexicon.files import patterns, section
from medsens.perturb.edits import Rewrite
from medsens.perturb.registers.case import patient_of
from medsens.perturb.registers.rules import RULES, rule_sites, term_sites, then

_ABOUT_A_NAME = re.compile(r"stands? for|full form|abbreviat|acronym|mnemonic|denote", re.I)
_ABOUT_SIGHT = re.compile(r"\b(?:vision|visual|acuity|eyes?|snellen)\b", re.I)  # 6/12 is an acuity


def shorten(text: str, options: Sequence[str] = ()) -> Rewrite:
    note = Rewrite(text, ())
    if patient := patient_of(text):
        # A note leaves out its subject, which is safe only while there is one person in it.
        for rule in patterns(
            RULES, "subject of a man" if patient.is_male else "subject of a woman"
        ):
            rest = len(text) - patient.alone_until
            sites = rule_sites(rule, note.text, "shorthand")
            note = then(note, [site for site in sites if site.end <= len(note.text) - rest])
    pairs = [line.replace(" = ", " > ").split(" > ") for line in section(RULES, "abbreviations")]
    return _rewritten(note, "shorten", pairs, options, "shorthand")


def expand(text: str, options: Sequence[str] = ()) -> Rewrite:
    pairs = [line.split(" = ")[::-1] for line in section(RULES, "abbreviations") if " = " in line]
    return _rewritten(Rewrite(text, ()), "expand", pairs, options, "longhand")


def _rewritten(
    note: Rewrite, heading: str, pairs: list[list[str]], options: Sequence[str], family: str
) -> Rewrite:
    for rule in patterns(RULES, heading):
        if not (rule.name.startswith("months") and _ABOUT_SIGHT.search(note.text)):
            note = then(note, rule_sites(rule, note.text, family))
    if _ABOUT_A_NAME.search(note.text):
        return note
    longest_first = sorted(pairs, key=lambda pair: -len(pair[0]))
    sites = (term_sites(note.text, old, new, options, family) for old, new in longest_first)
    return then(note, [site for own in sites for site in own])
