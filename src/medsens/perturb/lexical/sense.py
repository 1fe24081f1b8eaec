"""Where a term stays as it is. A rule's docstring is its example, with options after "|"."""

import re

from medsens.lexicon.concepts import english_words
from medsens.lexicon.contexts import has_listed_sense
from medsens.lexicon.names import is_abbreviation
from medsens.perturb.lexical.place import Place

_NAME_ENDING = re.compile(
    r"(syndrome|disease|sign|test|virus|factor|index|score|scale|reflex|triad|law|act|program"
    r"|programme|society|association|protein|hormone|receptor|ratio|[a-z]+[^ce]ase)s?\b"
)
_LABEL = re.compile(r" (?:[A-Z]\d*|[IVX]+|\d[a-z]?)\b(?![-/%]|\.\d| +[a-z]+s\b)")  # "hepatitis B"
_GENUS_INITIAL = re.compile(r"\b[A-Z]\.? ?$")  # "H. influenza"
_MANNER = ("easily", "readily", "heavily", "profusely", "badly", "poorly", "quickly", "slowly")
_BEFORE_A_GERUND = re.compile(
    r"\b(on|upon|after|before|while|when|by|without|since|despite|is|are|was|were|been|not|avoids?"
    r"|stops?|stopped|starts?|started|keeps?|kept|difficulty|trouble|denies|reports)$"
)
_BEFORE_A_DISORDER = re.compile(r"\b(ha(s|ve|d)|got|diagnosed with|history of|suffer\w* from)$")
_BEFORE_AN_ADJECTIVE = re.compile(r"\b(is|are|was|were|be|appears?|looks?|feels?)( not| \w+ly)?$")
_ALSO_ADJECTIVE = re.compile(r"(al|ic|ar|ive|oid|ate|form|ant)$")
ADJECTIVE_ENDING = re.compile(r"(al|ic|ary|ous|ar|ive|ed|oid|ile)$")


def quoted(at: Place) -> bool:
    """He wrote "fever" on the form."""
    reach = 2 if at.is_one_word else 0  # a "puffy" tumor is one name
    return at.passage.is_verbatim(at.mention.start - reach, at.mention.end)


def name_is_asked_for(at: Place) -> bool:
    """Epistaxis is also known as:"""
    return at.passage.asks_about_name(at.mention.start)


def name_is_an_option(at: Place) -> bool:
    """He took paracetamol. What next? | Stop paracetamol | Wait"""
    entry = at.entry
    if entry.concept.kind != "general" and at.passage.in_options(entry.term.text):
        return True
    return any(map(at.passage.is_option, entry.concept.names))


def never_replaced(at: Place) -> bool:
    """She sat on the stool."""
    return at.entry.term.use == "write"


def part_of_a_word(at: Place) -> bool:
    """It is a tumor-like mass."""
    is_possessive = re.search(r"['’]s?$", at.text)
    return at.passage.is_joined(at.mention.start, at.mention.end) or bool(is_possessive)


def brand_as_a_word(at: Place) -> bool:
    """It is a lustral rite."""
    is_proper = at.text == at.entry.term.text and not at.passage.starts_sentence(at.mention.start)
    return at.entry.term.use == "brand" and at.text.lower() in english_words() and not is_proper


def other_sense(at: Place) -> bool:
    """An IUD is suspected at 34 weeks."""
    return not has_listed_sense(at.entry.term.text, at.before, at.after, at.passage.with_options)


def doubtful_abbreviation(at: Place) -> bool:
    """He had an ECG (twelve leads)."""
    is_explained = at.passage.text.isupper() or re.match(r"\([a-z]", at.after)
    return is_abbreviation(at.entry.term.text) and bool(is_explained)


def gloss(at: Place) -> bool:
    """He has yellow skin (jaundice)."""
    return at.before.endswith("(") and at.after.startswith(")")


def labelled(at: Place) -> bool:
    """She has tumor 2."""
    return bool(_LABEL.match(at.passage.text, at.mention.end))


def species(at: Place) -> bool:
    """It grew H.influenza."""
    start = at.mention.start
    has_initial = _GENUS_INITIAL.search(at.passage.text, max(0, start - 4), start)
    return bool(has_initial) and not at.before.endswith("a")


def inside_a_longer_name(at: Place) -> bool:
    """He has a lethal gene."""
    term = at.entry.term
    if term.form == "adjective":
        return term.alone and at.follower is not None
    return term.alone and at.has_neighbour


def start_of_a_name(at: Place) -> bool:
    """What is the vomiting reflex?"""
    is_everyday = at.is_one_word and at.entry.concept.kind == "general"  # "treatment facility"
    is_named = _NAME_ENDING.match(at.after) and not is_abbreviation(at.text)
    return at.follower is not None and bool(is_everyday or is_named)


def part_for_its_disorder(at: Place) -> bool:
    """Could this be TMJ?"""
    is_one_part = at.entry.concept.kind == "anatomy" and at.entry.term.form == "count"
    if not is_one_part or at.text.lower() != at.entry.term.text.lower():
        return False
    is_bare = at.follower is None and not at.determiner
    return is_bare and (is_abbreviation(at.text) or bool(_BEFORE_A_DISORDER.search(at.before)))


def verb(at: Place) -> bool:
    """She bruises readily."""
    token = at.tokens[0]
    # The tagger calls many rare nouns verbs, so it must have an object, subject or auxiliary.
    needs = {"dobj", "obj", "aux", "auxpass", "aux:pass", *["nsubj"] * (token.tag_ != "VBG")}
    is_tagged = token.pos_ == "VERB" and token.lower_ in english_words()
    is_verb = is_tagged and any(child.dep_ in needs for child in token.children)
    # It also misses verbs, which an adverb of manner gives away.
    return at.is_one_word and (is_verb or at.after.startswith(_MANNER))


def gerund(at: Place) -> bool:
    """He coughs after drinking water."""
    return bool(re.match(r"\w+ing ", at.text) and _BEFORE_A_GERUND.search(at.before))


def adjective(at: Place) -> bool:
    """The belly is scaphoid."""
    is_predicate = at.is_one_word and _BEFORE_AN_ADJECTIVE.search(at.before)
    return bool(is_predicate and _ALSO_ADJECTIVE.search(at.text))


def eponym(at: Place) -> bool:
    """She has a Smith tumor."""
    if not at.is_one_word or (word := at.modifier) is None or ADJECTIVE_ENDING.search(word.lower_):
        return False
    if word.is_title:
        return not at.passage.starts_sentence(word.idx) or word.pos_ == "PROPN"
    return word.tag_ == "POS" or word.lower_ not in english_words()


RULES = (
    quoted,
    name_is_asked_for,
    never_replaced,
    part_of_a_word,
    brand_as_a_word,
    other_sense,
    doubtful_abbreviation,
    gloss,
    labelled,
    species,
    name_is_an_option,
    inside_a_longer_name,
)
NOUN_RULES = (
    start_of_a_name,
    part_for_its_disorder,
    verb,
    gerund,
    adjective,
    eponym,
)


def stays(at: Place) -> bool:
    rules = RULES if at.entry.term.form == "adjective" else RULES + NOUN_RULES
    return any(rule(at) for rule in rules)
