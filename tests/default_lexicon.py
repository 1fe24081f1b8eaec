"""The default lexicon, which takes seconds to build, once for all tests."""

from functools import cache

from medsens.config.lexicon import LexiconSettings
from medsens.lexicon import load_lexicon


@cache
def default_lexicon():
    return load_lexicon(LexiconSettings())
