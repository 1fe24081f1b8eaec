"""Closed classes of English words, and the forms of verbs and nouns."""

from functools import lru_cache

from medsens.lexicon.english import forms, lemmas, parts_of_speech, word_set
from medsens.lexicon.inflect import singular

ARTICLES = word_set("a the")
BE = word_set("is are was were")
MODALS = word_set("can could may might must shall should will would")
AUXILIARIES = BE | MODALS | word_set("do does did has have had")
CONJUNCTIONS = word_set("and or nor")
PREPOSITIONS = word_set(
    """about above according across after against along among amongst around as at based because
    before behind below beneath beside between beyond by compared concerning despite due during
    following for from in inside into near of on onto outside over per prior regarding since through
    throughout to toward towards under unlike until upon via with within without"""
)
SUBORDINATORS = word_set(
    "after although as because before if once since though unless until when whenever whereas while"
)
RELATIVES = word_set("that which who whom whose where")
NEGATIONS = word_set(
    "no not never none neither nor non without denies deny denied denying nothing absence lack"
)
QUANTIFIERS = word_set("all any each every few many most no only some")
PRONOUNS = word_set("he she it they we you i there")
CLOSED = (
    (AUXILIARIES | CONJUNCTIONS | NEGATIONS | PREPOSITIONS | QUANTIFIERS | RELATIVES)
    | SUBORDINATORS
    | word_set("but except than")
)
TIME_WORDS = word_set(
    """ago today yesterday tonight tomorrow now currently recently previously initially earlier
    later daily weekly monthly nightly last"""
)
ADVERBS = word_set(
    "not also never often always then now still already most more least less best first only just"
)
# After these, a letter or Roman numeral is a label: "type I", "hepatitis A".
LABEL_HEADS = word_set(
    """type types stage stages grade grades class classes phase factor factors group lead nerve cn
    division zone level generation schedule category complex angiotensin vitamin hepatitis influenza
    hemophilia haemophilia option fort mobitz tier collagen"""
)
# Findings that have a site, which "pain and swelling in the knee" gives to both.
LOCAL_SIGNS = word_set(
    """pain swelling redness tenderness stiffness numbness tingling weakness warmth erythema edema
    oedema itching burning bruising rash paresthesia discomfort mass lump lesion
    fracture ulcer nodule cyst tumor wound"""
)
SYMPTOMS = LOCAL_SIGNS | word_set(
    """fever chill cough nausea vomiting diarrhea diarrhoea headache fatigue malaise dizziness
    dyspnea breath sweat loss constipation jaundice wheezing wheeze palpitation myalgia arthralgia
    pyrexia emesis lethargy anorexia dysuria confusion throat bloating cramp"""
)
PEOPLE = word_set(
    """man woman boy girl male female child infant patient baby lady person primigravida smoker
    mother father wife husband son daughter brother sister neonate newborn adult"""
)
_BYSTANDERS = (PEOPLE - word_set("patient smoker male female adult")) | word_set(
    "parent partner friend girlfriend boyfriend roommate twin aunt uncle cousin nurse donor"
)


def may_be_verb(word: str) -> bool:
    return word in AUXILIARIES or bool(lemmas(word, "VERB"))


@lru_cache(maxsize=65536)
def participle_of(word: str) -> tuple[str, ...]:
    """The verbs that `word` may be the past participle of, medical ones included."""
    if known := lemmas(word, "VERB"):
        return tuple(verb for verb in known if word in forms(verb, "VBN") or word.endswith("ed"))
    return (word[:-1], word[:-2]) if word.endswith("ed") and len(word) > 5 else ()


def is_bystander(word: str) -> bool:
    """A second person, whom a pronoun may mean as well as the patient."""
    return singular(word) in _BYSTANDERS


def is_adverb(word: str) -> bool:
    return word in ADVERBS or (
        word.endswith("ly")
        and not word.endswith(("aly", "yly"))
        and not lemmas(word, "NOUN") + lemmas(word, "VERB")
    )


def is_only_a_noun(word: str) -> bool:
    """A noun that is no verb or adjective too, or an abbreviation that no dictionary has."""
    closed = ARTICLES | PREPOSITIONS | CONJUNCTIONS | RELATIVES | NEGATIONS | SUBORDINATORS
    if not word.isalpha() or word in closed | PRONOUNS | TIME_WORDS | word_set("his her this but"):
        return False
    return set(parts_of_speech(word)) <= {"NOUN"}
