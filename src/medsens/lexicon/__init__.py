"""What is known about words: concepts and their names, general wording, and spelling."""

from medsens.lexicon.concepts import Concept, Lexicon, Term
from medsens.lexicon.load import load_lexicon

__all__ = ["Concept", "Lexicon", "Term", "load_lexicon"]
