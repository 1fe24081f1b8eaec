"""Moves a phrase or clause to the start of its sentence, or from there to the end.

The parser often attaches a preposition to the wrong word, so a phrase moves only where the words
on both sides of its preposition show that it is about the whole clause.
"""

import re
from collections.abc import Iterator

from medsens.perturb.syntactic.grammar import (
    ADVERBS,
    count_verbs,
    has_any,
    is_negated,
    is_noun_phrase,
    is_participle,
    lemma,
    names_role,
    split_adverbs,
    split_clause,
    with_article,
    words_of,
)
from medsens.perturb.syntactic.open_stems import open_clause
from medsens.perturb.syntactic.sentence import Sentence
from medsens.perturb.syntactic.words import (
    AUXILIARIES,
    BINDS_PREPOSITION,
    COPULA,
    GOAL_VERBS,
    PEOPLE,
    PREPOSITIONS,
    PRONOUNS,
    RELATIVES,
    SITUATED,
    SUBORDINATORS,
    VERDICTS,
    any_of,
    word_set,
)

_COUNT = r"(?:\d+(?:[.–-]\d+)?|an?|one|two|three|four|five|six|seven|eight|nine|ten|several|a few)"
_UNIT = r"(?:minute|hour|day|week|month|year)s?"
_AGO = rf"(?:(?:about|approximately|around) )?{_COUNT} {_UNIT} (?:ago|earlier|later)"
_PERIOD = rf"(?:for|over|during|in) the (?:past|last) (?:{_COUNT} )?{_UNIT}|for {_COUNT} {_UNIT}"
_OCCASION = (
    r"(?:on|upon|at) (?:physical |further |clinical )?"
    r"(?:exam|examination|admission|arrival|presentation|questioning|investigation)"
)
_PERSON = rf"(?:this|the|an?) (?:[\w-]+ ){{0,3}}{any_of(PEOPLE)}"
_SETTING = re.compile(
    rf"(?:{_PERSON}|children|adults|infants|neonates|newborns|pregnancy|patients|this case)"
    r"(?: with .+)?|(?:[\w'’-]+ ){0,3}(?:syndrome|disease|\w+(?:itis|osis|emia|oma))",
    re.I,
)
_ROLE_QUESTION = re.compile(r"(?:what|which of the following) (?:is|are) the \w+ ", re.I)
# "In mm", "in relation to" and "in the image" set no scene.
_MEASURE_OR_PART = re.compile(
    r"^(?:\w{1,3}|\w+s|size|shape|number|use|nature|origin|common|excess|situ|vivo|vitro)$"
    r"|\b(?:to|with|and|or|image|figure|picture|diagram|management|terms|order)\b|\d"
)
_CLAUSE_WORDS = RELATIVES | SUBORDINATORS | word_set("and or but than")
_OF_THE_CASE = word_set(
    """abnormal administered affected appropriate cause diagnosis dysfunctional effective finding
    expect see findings helpful impaired injured likely symptoms test"""
)
_SUITED = word_set("appropriate best effective ideal preferred recommended safest suitable used")
# The time may be that event's: "it began following a picnic two days ago".
_BRINGS_AN_EVENT = word_set(
    "history since until from to after before last following during despite upon post"
)
_TOPICS = word_set("about regarding concerning")
_FOLLOWS_AN_AGE = word_set(
    """is has comes presents arrives returns visits develops complains reports seeks undergoes
    with who was had came presented developed complained reported"""
)


def front_in_ask(sentence: Sentence) -> Iterator[str]:
    """Which drug is safe in pregnancy? -> In pregnancy, which drug is safe?"""
    if sentence.lead or not (sentence.is_question or sentence.is_stem):
        return
    if sentence.is_question:
        text, tail = sentence.core, "?"
    elif found := sentence.match(rf"(.+?)(,? except| {COPULA})"):
        text, tail = found[1], f"{found[2]}:"
    else:
        return
    if re.search(r"[,:;]", text) or words_of(sentence.core)[0] in PREPOSITIONS | SUBORDINATORS:
        return
    for found in re.finditer(r" (in|for|during) ", text):
        before, phrase = text[: found.start()], text[found.end() :]
        if not is_noun_phrase(sentence, phrase) or has_any(phrase, PRONOUNS | {"following", "all"}):
            continue
        if split_adverbs(phrase)[1] or has_any(phrase, {"by"}):
            continue  # "in renal failure safely", "in enamel by volume"
        if sentence.is_stem and "except" not in tail.lower() and not names_role(before + " of x"):
            continue
        if _is_frame(before, found[1], phrase):
            yield f"{found[1]} {phrase}, {before}{tail}"
            return


def _is_frame(before: str, preposition: str, phrase: str) -> bool:
    """Whether the phrase sets the scene for everything before it."""
    words = words_of(before)
    last = words[-1]
    if has_any(" ".join(words[1:]).replace("which of the following", ""), _CLAUSE_WORDS):
        return False
    if last in AUXILIARIES | BINDS_PREPOSITION or re.match(r"(?:the )?(?:\w+ )?form of", phrase):
        return False
    if preposition == "for" and last in _SUITED:
        return _ends_in_predicate(before)
    if last in ("choice", "treatment", "management", "therapy", "pharmacotherapy"):
        return True
    if re.fullmatch(r"this (?:patient|case)", phrase) and preposition == "in":
        # "a finding in this patient" and "be seen in this patient" both name the case at hand.
        return (last in _OF_THE_CASE or _ends_in_predicate(before)) and not is_negated(before)
    # An earlier phrase or participle could be what this one describes.
    inner = re.sub(r"\bof (?:the following|these|choice)\b|\bstep in\b", "", " ".join(words))
    if preposition == "for" or has_any(inner, PREPOSITIONS - {"of"}):
        return False
    if last in SITUATED:
        return _ends_in_predicate(before) and not has_any(phrase, PREPOSITIONS - {"of", "with"})
    has_modifier = any(is_participle(word) or word.endswith("ing") for word in inner.split())
    is_role = bool(_ROLE_QUESTION.match(before)) and not _MEASURE_OR_PART.search(phrase)
    is_setting = is_role or bool(_SETTING.fullmatch(phrase))
    return is_setting and not has_modifier and not is_negated(before)


def _ends_in_predicate(text: str) -> bool:
    """True of "which is used". In "a tool used in surgery" the phrase describes the tool."""
    found = re.search(rf"\b(?:is|are|was|were|be) {ADVERBS}(\w+)$", text, re.I)
    return found is not None and found[1] in SITUATED | _SUITED


def front_condition(sentence: Sentence) -> Iterator[str]:
    """What is the dose if the kidneys fail? -> If the kidneys fail, what is the dose?"""
    found = sentence.match(r"((?:what|which|how) [^,;:]+?),? (if [^,;:]+)")
    if not found or not sentence.is_question or sentence.lead or has_any(found[2], PRONOUNS):
        return
    # After "determine" or "ask", `if` means "whether".
    last = words_of(found[1])[-1]
    is_object = lemma(last) in GOAL_VERBS or has_any(
        found[1], word_set("ask know tell decide check")
    )
    is_bound = last in word_set("even only as") or has_any(found[1], word_set("that to"))
    if count_verbs(sentence, found[1]) == 1 and not (is_object or is_bound):
        yield f"{found[2]}, {found[1]}?"


def front_in_statement(sentence: Sentence) -> Iterator[str]:
    """He had a fit two days ago. -> Two days ago, he had a fit."""
    if sentence.lead or not sentence.is_statement:
        return
    if found := sentence.match(r"(return|give|write) (the \w+) (in \w+ format)( with .+)?"):
        yield f"{found[3]}, {found[1]} {found[2]}{found[4] or ''}."
    for pattern, fits in (
        (rf"{_AGO}|{_PERIOD}|{_OCCASION}", _fits_time),
        (r"(?:after|before|during|when|while|if|because) .+", _fits_clause),
    ):
        found = sentence.match(rf"(?P<main>[^,;:]+?) (?P<phrase>{pattern})")
        if not found or not _is_one_clause(sentence, found["main"]):
            continue
        main, phrase = found["main"], found["phrase"]
        loses_antecedent = has_any(phrase, PRONOUNS) and words_of(main)[0] not in PRONOUNS
        if not (loses_antecedent or phrase[0].isdigit()) and fits(sentence, main, phrase):
            yield f"{phrase}, {main}."
            return


def _is_one_clause(sentence: Sentence, main: str) -> bool:
    clause = split_clause(sentence, main)
    if not clause or is_negated(main) or has_any(main, _CLAUSE_WORDS):
        return False
    is_subject = clause.subject in PRONOUNS or is_noun_phrase(sentence, clause.subject)
    return is_subject and not count_verbs(sentence, re.sub(r"^(?:\w+ )?had\b", "", clause.rest))


def _fits_time(sentence: Sentence, main: str, phrase: str) -> bool:
    clause = split_clause(sentence, main)
    if not clause or has_any(main, _BRINGS_AN_EVENT):
        return False
    if words_of(main)[-1] in PREPOSITIONS | word_set("approximately only just nearly almost"):
        return False
    # A participle after the verb's object starts a clause that may own the time.
    later = words_of(re.sub(rf"^{ADVERBS}(?:been )?\w+", "", clause.rest))
    if any(is_participle(word) or (word.endswith("ing") and lemma(word)) for word in later):
        return False
    if re.fullmatch(_AGO, phrase):
        return clause.verb in ("was", "were") or not (
            clause.verb.endswith("s") or clause.verb == lemma(clause.verb)
        )
    if re.fullmatch(_PERIOD, phrase):
        first = words_of(clause.rest)[:1]
        return clause.verb in ("has", "have") and any(map(is_participle, first))
    return True


def _fits_clause(sentence: Sentence, main: str, phrase: str) -> bool:
    """Only straight after the verb is there no noun or measure ("2 days after") to own it."""
    clause = split_clause(sentence, main)
    if (
        not clause
        or re.search(r"[,;:]|\b(?:and|but|ago|earlier)\b", phrase)
        or len(words_of(phrase)) > 12
    ):
        return False
    if clause.verb.lower() in AUXILIARIES:
        return is_participle(clause.rest) and " " not in clause.rest
    return not clause.rest and lemma(clause.verb) in word_set("improve worsen resolve recur faint")


def postpose(sentence: Sentence) -> Iterator[str]:
    """In gout, which test is best? -> Which test is best in gout?"""
    phrase, core = sentence.lead.removesuffix(", "), sentence.core
    if not phrase or re.search(r"[,;:]", phrase + core) or has_any(core, _CLAUSE_WORDS - {"which"}):
        return
    if sentence.has_participle_lead:  # "when discussing it" would find a new subject at the end
        return
    opener = words_of(phrase)[0]
    if opener in words_of(core) or re.match(r"in (?:addition|order|contrast)", phrase):
        return
    # At the end, the phrase would strand its "then", or attach to "these" or to an infinitive.
    if words_of(phrase)[-1] == "then" or (opener == "after" and words_of(core)[-1] == "these"):
        return
    if opener == "in" and re.search(r"\bto (?!be\b)[a-z]+ (?:to|from|into)\b", core):
        return
    if sentence.is_statement:
        yield from _postpose_in_statement(sentence, phrase)
    elif opener in word_set("in during according based if when after") or (
        opener in _TOPICS and has_any(" ".join(words_of(core)[-2:]), VERDICTS)
    ):
        yield from _postpose_in_ask(sentence, phrase, opener)
    elif opener in ("to", "for") and sentence.is_question and not is_negated(core):
        last = words_of(core)[-1]
        if last in word_set("used best suitable recommended preferred indicated needed required"):
            yield f"{core} {phrase}?"


def _postpose_in_statement(sentence: Sentence, phrase: str) -> Iterator[str]:
    core = sentence.core
    is_time = re.fullmatch(f"{_AGO}|{_PERIOD}|{_OCCASION}", phrase)
    if not is_time or not _is_one_clause(sentence, core):
        return
    # "Pain on examination" is pain that the examination causes.
    could_own_phrase = re.search(rf"\b(?:{_UNIT}|pain|painful|tender\w*|which)\b", core)
    if not could_own_phrase and _fits_time(sentence, core, phrase):
        yield f"{core} {phrase}."


def _postpose_in_ask(sentence: Sentence, phrase: str, opener: str) -> Iterator[str]:
    core = sentence.core
    if sentence.is_question and sentence.match(r"(?:which|what)\b(?!.*\bwhich\b).*"):
        if words_of(core)[-1] not in PREPOSITIONS | BINDS_PREPOSITION | AUXILIARIES:
            yield f"{core}{',' if opener in ('according', 'based') else ''} {phrase}?"
    elif found := sentence.match(r"(all\b.* \w+) (except)"):
        if words_of(found[1])[-1] in SITUATED | VERDICTS:
            yield f"{found[1]} {phrase} {found[2]}:"
    elif (found := sentence.match(rf"(.+) ({COPULA})")) and open_clause(sentence):
        is_short = opener in ("in", "during") and not count_verbs(sentence, phrase)
        is_role = names_role(found[1]) and is_noun_phrase(sentence, found[1])
        if is_short and is_role and words_of(found[1])[-1] not in BINDS_PREPOSITION:
            yield f"{with_article(found[1])} {phrase} {found[2]}:"


def age_after_noun(sentence: Sentence) -> Iterator[str]:
    """A 40-year-old man has gout. -> A man aged 40 years has gout."""
    found = re.fullmatch(
        r"an? (?P<count>\d+)-? ?(?P<unit>day|week|month|year)s?[- ]old "
        rf"(?P<person>{any_of(PEOPLE - {'male', 'female'})}) (?P<rest>(?P<next>[a-z]+) .+)",
        sentence.body,
    )
    if not found or not sentence.is_statement:
        return
    person = f"{'an' if found['person'][0] in 'aeiou' else 'a'} {found['person']}"
    age = f"{found['count']} {found['unit']}{'' if found['count'] == '1' else 's'}"
    if found["next"] in _FOLLOWS_AN_AGE:
        yield f"{person} aged {age} {found['rest']}."
