"""Which names of a concept are grammatical where a mention stands, and in what form."""

import re

from medsens.lexicon import Term
from medsens.lexicon.concepts import english_words
from medsens.lexicon.files import data_lines
from medsens.lexicon.inflect import head_index, plural_phrase, singular
from medsens.lexicon.names import WORD, is_abbreviation, is_trivial_variant, name_key, plain_word
from medsens.lexicon.spelling import american, british
from medsens.perturb.lexical.passage import POLARITY
from medsens.perturb.lexical.place import Place, step
from medsens.perturb.lexical.sense import ADJECTIVE_ENDING

Words = list[str]

_ALSO_MASS = ("disease", "illness", "injury", "infection", "medication", "abortion", "pregnancy")
_PAIRED = ("upper", "lower", "maxillary", "mandibular")
_BODY_PARTS = frozenset(" ".join(data_lines("body_parts.txt")).split())
_SHARES_A_MODIFIER = re.compile(
    r"(and|or|,) (swelling|stiffness|tenderness|tightness|redness|weakness|discharge|discomfort"
    r"|distension|distention|pressure|cramp|bloating|fullness|deformit|rigidity|numbness)"
)
# A spelled-out disease names its organ and its mechanism, which such a stem asks for.
_ASKS_WHAT_A_NAME_SAYS = re.compile(
    r"\b(affect|involve|site|structure|organs?\b|abnormality|defect|patho(logy|genesis))"
)
_SAID_OF_A_PRODUCT = re.compile(
    r"tablet|capsule|injection|infusion|inhaler|drop|cream|patch|dose|dosage|therapy|treatment|use"
    r"|overdose|toxicity|prescription|daily|once|twice|act|cause|work|inhibit|block|belong"
)
_SHORT_STEM = 15  # words
_COUNTING = ("a", "an", "one", "each", "every", "another")
# The rest of a stem that asks for nothing but the term's definition, or for its name.
_ASKS_WHAT_IT_IS = re.compile(
    r"[\W\d]*(what (is|are) )?((an?|the) ?)?"
    r"((is|are)( (an?|the|called|termed|known|named))?( as)?|indicates?|denotes?|signif\w+)?\W*"
)


def replacements(at: Place, terms: list[Term]) -> list[str]:
    """Those of `terms` that fit here, each in the mention's number and spelling."""
    text, old = at.text, name_key(at.text).split()
    is_plural = _is_plural(text, at.entry.term)
    if is_plural is None:
        return []
    names = []
    for term in terms:
        if is_trivial_variant(term.text, text) or at.passage.gives_away(term.text):
            continue
        if _words(term.text) & POLARITY != _words(text) & POLARITY:
            continue
        if term.use == "brand" and not _names_a_product(at):
            continue
        name = _in_number(at, term, is_plural)
        if name and not any(rule(at, old, name_key(name).split()) for rule in RULES):
            name = _in_spelling_of(text, _without_title_case(name, term))
            names.append(f"the {name}" if _needs_the(at, name, term) else name)
    # An abbreviation, or the same name with a word more or less, is the mildest test: use it last.
    others = [n for n in names if not (_words(n) <= _words(text) or _words(n) >= _words(text))]
    return [name for name in others if not is_abbreviation(name)] or others or names


def _names_a_product(at: Place) -> bool:
    """False in "dexamethasone suppression test", where no brand can stand."""
    return at.follower is None or bool(_SAID_OF_A_PRODUCT.fullmatch(singular(at.follower.lower_)))


def _needs_the(at: Place, name: str, term: Term) -> bool:
    """Whether a bare abbreviation becomes a body's name: "by the World Health Organization"."""
    return (
        term.form == "count"
        and is_abbreviation(at.text)
        and len(name.split()) > 2
        and all(word.istitle() or word == "of" for word in name.split())
        and not at.determiner
    )


def _words(name: str) -> set[str]:
    return set(name_key(name).split())


def _head(name: str) -> str:
    words = WORD.findall(name)
    return plain_word(words[head_index(words)])


def _is_plural(text: str, term: Term) -> bool | None:
    """None where the text's number is one that the term does not have ("a pile" for "piles")."""
    if is_abbreviation(term.text):
        return text != term.text or term.form == "plural"
    found, listed = _head(text), _head(term.text)
    if term.form == "noun":
        return singular(found) != found
    if found == listed:
        return term.form == "plural"
    return True if term.form == "count" and singular(found) == listed else None


def _in_number(at: Place, new: Term, is_plural: bool) -> str | None:
    old = at.entry.term
    if "adjective" in (old.form, new.form):
        return new.text if old.form == new.form else None
    form = new.form
    if form == "noun":
        # Its countability is unknown, unless it has the head that already stands here.
        head = _head(new.text)
        same_head = singular(head) == singular(_head(old.text))
        form = "plural" if singular(head) != head else "count" if same_head else "mass"
        if form == "count" and not is_plural:
            return new.text
    if is_plural:
        return {"plural": new.text, "count": plural_phrase(new.text)}.get(form)
    if form == "plural":
        return None
    if at.follower is not None:
        return new.text
    if at.determiner in _COUNTING:
        return new.text if form == "count" else None
    if at.determiner or form == "mass":
        return new.text
    # Without an article, "heart disease" cannot become "heart disorder".
    old_head, new_head = _head(old.text), _head(new.text)
    is_mass = old.form == "mass" or (old_head in _ALSO_MASS and new_head not in _ALSO_MASS)
    return None if is_mass else new.text


def repeats_a_neighbour(at: Place, old: Words, new: Words) -> bool:
    """Is the rash on the skin?"""
    beside = {*name_key(at.before).split()[-2:], *name_key(at.after).split()[:2]}
    return bool(beside & set(new) - set(old) - {"of", "in"})


def count_is_no_cell(at: Place, old: Words, new: Words) -> bool:
    """His WBC: 9000 today."""
    is_cell = is_abbreviation(at.text) and at.entry.concept.kind == "anatomy"
    return is_cell and bool(re.match(r"[:=-]? ?\d", at.after))


def other_words_in_a_compound(at: Place, old: Words, new: Words) -> bool:
    """He had a posterior wall myocardial infarction."""
    is_unlike = min(len(old), len(new)) > 1 and set(old).isdisjoint(new)
    is_compound = at.modifier is not None and at.modifier.pos_ in ("NOUN", "PROPN")
    return is_unlike and is_compound and at.entry.concept.kind == "disease"


def spells_out_the_answer(at: Place, old: Words, new: Words) -> bool:
    """Which structure does SSPE affect?"""
    is_short = len(at.passage.words) < _SHORT_STEM
    asks_its_nature = is_short and _ASKS_WHAT_A_NAME_SAYS.search(f"{at.before} {at.after}")
    return is_abbreviation(at.text) and at.entry.concept.kind == "disease" and bool(asks_its_nature)


def moves_a_modifier(at: Place, old: Words, new: Words) -> bool:
    """He has paroxysmal shortness of breath."""
    if head_index(new) == len(new) - 1 and head_index(old) == len(old) - 1:
        return False
    shares_of = "of" in old and re.match(r"(and|or)\b", at.after)
    return at.has_neighbour or bool(shares_of) or at.after.startswith("of ")


def defines_itself(at: Place, old: Words, new: Words) -> bool:
    """Xerostomia is:"""
    if not _ASKS_WHAT_IT_IS.fullmatch(f"{at.before} {at.after}".strip()):
        return False
    is_eponym = at.text[0].isupper() and at.entry.concept.kind == "disease"
    return len(new) != len(old) or (len(old) > 1 and (is_eponym or set(old).isdisjoint(new)))


def breaks_a_name(at: Place, old: Words, new: Words) -> bool:
    """She has epidemic myalgia."""
    is_spelled_out = len(old) == 1 < len(new) and not is_abbreviation(at.text)
    return is_spelled_out and at.entry.concept.kind == "finding" and at.has_neighbour


def shared_modifier(at: Place, old: Words, new: Words) -> bool:
    """She has joint pain and swelling."""
    loses_it = len(old) > 1 and (len(new) == 1 or head_index(new) != len(new) - 1)
    return loses_it and _is_rebuilt(old, new) and bool(_SHARES_A_MODIFIER.match(at.after))


def shared_noun(at: Place, old: Words, new: Words) -> bool:
    """She has back and joint pain."""
    joint = step(at.tokens[0], -1) if len(old) > 1 else None
    if joint is None or joint.lower_ not in ("and", "or", "&", "/"):
        return False
    other = step(joint, -1)
    if other is not None and other.text == ",":
        other = step(other, -1)
    if other is None or not (other.pos_ == "ADJ" or other.like_num or other.lower_ in _BODY_PARTS):
        return False
    return other.lower_ in _PAIRED or _is_rebuilt(old, new)  # "upper and lower" must stay a pair


# Each refuses one new name at one place. Its docstring is its example.
RULES = (
    repeats_a_neighbour,
    count_is_no_cell,
    other_words_in_a_compound,
    spells_out_the_answer,
    moves_a_modifier,
    defines_itself,
    breaks_a_name,
    shared_modifier,
    shared_noun,
)


def _is_rebuilt(old: Words, new: Words) -> bool:
    return (new[-1], len(new)) != (old[-1], len(old))


def _without_title_case(name: str, term: Term) -> str:
    """Dictionaries capitalise every name; only what looks like an eponym keeps that."""
    if term.form != "noun" or term.use == "brand":
        return name
    words = name.split()
    for place, word in enumerate(words):
        is_last = place == len(words) - 1 and "of" not in words
        is_ordinary = is_last or word.lower() in english_words() or ADJECTIVE_ENDING.search(word)
        if is_ordinary and word[1:].islower() and "'" not in word:
            words[place] = word.lower()
    return " ".join(words)


def _in_spelling_of(text: str, name: str) -> str:
    if all(american(word) == word.lower() for word in WORD.findall(text)):
        return name
    return re.sub(r"\b[a-z]+\b", lambda word: british(word[0]), name)
