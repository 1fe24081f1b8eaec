"""Words, as the guards, the controls and the analyses count them."""

import re

from medsens.perturb.patients.words import plain

FUNCTION_WORDS = frozenset(
    """a about above after again against all also although always am among an and another any are
    as at be because been before being between both but by can cannot could did do does during each
    either ever every few for from had has have having he her hers herself him himself his how i if
    in into is it its may me might more most much must my near neither never no nor not of off on
    once one only onto or other our out over own patient patient's per several she should since so
    some still such than that the their them then there these they this those though through to too
    under until up upon very was we were what when where whether which while who whom whose why
    will with within without would yet you your""".split()  # noqa: SIM905
)

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
_ENDING = re.compile(r"(?:'s|ies|ied|ing|ness|ed|es|ly|(?<!s)s|e|y)$")


def words(text: str) -> list[str]:
    return _WORD.findall(plain(text).casefold())


def length(text: str) -> int:
    return len(text.split())


def content_stems(text: str) -> set[str]:
    """The words that carry meaning, less their endings, so that "bills" meets "bill"."""
    kept = (word for word in words(text) if word not in FUNCTION_WORDS and len(word) > 2)
    return {_ENDING.sub("", word) if len(word) > 4 else word for word in kept}


def fix_articles(text: str) -> str:
    """Makes "a" and "an" agree with the next word, after that word has been replaced."""

    def agree(match: re.Match[str]) -> str:
        vowel = re.match(r"(?!uni[^nm]|us[eu]|eu|one)[aeiou]|hour|honest", match[2].lower())
        return f"{match[1]}{'n' if vowel else ''} {match[2]}"

    return re.sub(r"\b([Aa])n? (\w+)", agree, text)
