"""Puts a fronted phrase or clause back in each place that it can have come from."""

from collections.abc import Iterator

from medsens.validate.words import (
    AUXILIARIES,
    CONJUNCTIONS,
    LASTING,
    LOCAL_SIGNS,
    LOCATIVES,
    NEGATIONS,
    PEOPLE,
    PREPOSITIONS,
    PRONOUNS,
    RELATIVES,
    STATIVE_VERBS,
    SUBORDINATORS,
    TIME_WORDS,
    is_adverb,
    may_be_verb,
    participle_of,
    word_set,
)

_LONGEST_UNMARKED = 8  # words in a fronted phrase that no comma closes
_OPENERS = (
    (PREPOSITIONS - {"of"})
    | SUBORDINATORS
    | word_set("given using considering every each this next")
)
_FOCUSING = word_set("only even just also not never most least more less")
_WALLS = word_set("but whereas although though because unless while if when ; . then until")
_DETERMINERS = word_set("his their its 's most least no")
_OF_THE_BODY = word_set("his her left right both")
_TEMPORAL = word_set("for since after before during until over")
_FOLLOWERS = (
    (PREPOSITIONS - {"of"})
    | SUBORDINATORS
    | AUXILIARIES
    | TIME_WORDS
    | {"except", ",", ":", "(", "which"}
)


def unfronted(text: str) -> Iterator[str]:
    """In gout, the toe is red. = The toe is red in gout."""
    words = text.split()
    for end in range(1, len(words) - 1):
        marked = words[end] in (",", ":", "-")
        phrase, clause = words[:end], words[end + marked :]
        # "Of gout, the cause is": with no other phrase in the clause, it has one place to go.
        lone_of = marked and phrase[0] == "of" and PREPOSITIONS.isdisjoint(clause)
        if not _is_adjunct(["in", *phrase[1:]] if lone_of and phrase[1:] else phrase):
            continue
        if not marked:
            if (
                end > _LONGEST_UNMARKED
                or "," in phrase
                or clause[0] in PREPOSITIONS | CONJUNCTIONS | AUXILIARIES
            ):
                continue
            if clause[0] in ("which", "all"):
                yield " ".join([*phrase, ",", *clause])
        elif clause[0] in CONJUNCTIONS:
            continue
        for place in _places(phrase, clause):
            if marked or place == len(clause) or clause[place] in AUXILIARIES | {"except"}:
                yield " ".join(clause[:place] + phrase + clause[place:])


def _is_adjunct(phrase: list[str]) -> bool:
    first, last = phrase[0], phrase[-1]
    if (
        last in PREPOSITIONS - {"before", "prior", "following"}
        or last in CONJUNCTIONS
        or last == ","
    ):
        return False
    if len(phrase) == 1:
        return first in TIME_WORDS or (is_adverb(first) and first not in _FOCUSING)
    if (
        first not in SUBORDINATORS
        and AUXILIARIES.intersection(phrase)
        and RELATIVES.isdisjoint(phrase)
    ):
        return False
    if first in _OPENERS or first in TIME_WORDS or last in TIME_WORDS:
        return True
    if len(phrase) == 2 and is_adverb(first) and is_adverb(last):
        return True
    # "2 weeks after surgery", "shortly before the meal", "twice a day"
    timed = first[0].isdigit() or is_adverb(first) or first in ("several", "a_few", "soon", "twice")
    return timed and bool(
        {"after", "before", "prior", "following", "into", "day"} & set(phrase[1:5])
    )


def _places(phrase: list[str], clause: list[str]) -> Iterator[int]:
    for place in range(1, len(clause) + 1):
        before, after = clause[place - 1], (*clause, "")[place]
        if before in _WALLS or _starts_second_clause(clause, place - 1):
            return  # a fronted phrase covers the first clause, not a later one
        if before == "that" and phrase[0] in _TEMPORAL and _has_own_verb(clause[place:]):
            return  # "the cough that began after surgery"
        if before in NEGATIONS - {"not", "non"} and place == len(clause):
            return
        if before in _DETERMINERS and after not in ("except", *AUXILIARIES):
            continue
        if before in CONJUNCTIONS or (
            before in PREPOSITIONS and after not in ("", "except") and after not in AUXILIARIES
        ):
            continue
        if after and not (
            after in _FOLLOWERS
            or may_be_verb(after)
            or is_adverb(after)
            or after[0].isdigit()
            or before in AUXILIARIES
        ):
            continue
        if not _changes_scope(phrase, clause[:place], clause[place:]):
            yield place


def _starts_second_clause(clause: list[str], at: int) -> bool:
    if clause[at] in SUBORDINATORS | {"who"}:
        return clause[at] == "who" or bool(PRONOUNS.intersection(clause[at + 1 : at + 2]))
    if clause[at] not in CONJUNCTIONS:
        return False
    if not any(_is_finite(word) or participle_of(word) for word in clause[:at]):
        return False
    for word in clause[at + 1 : at + 5]:
        if word in RELATIVES | PREPOSITIONS:
            break
        if word in PRONOUNS or (_is_finite(word) and word != clause[-1]):
            return True
    return False


def _has_own_verb(rest: list[str]) -> bool:
    """Whether a relative clause starts here and the main verb of a statement comes after it."""
    return may_be_verb(rest[0]) and any(map(_is_finite, rest[1:-1])) if rest else False


def _is_finite(word: str) -> bool:
    return word in AUXILIARIES or word in STATIVE_VERBS


def _changes_scope(phrase: list[str], left: list[str], right: list[str]) -> bool:
    """Whether the phrase would belong to one item of a list here, and to all when fronted."""
    if right[:1] == [","] and CONJUNCTIONS.intersection(right):
        return True
    if any(
        word in CONJUNCTIONS | {"but"} and _starts_second_clause(left + right, index)
        for index, word in enumerate(right, len(left))
    ):
        return phrase[0] not in ("on", "if", "when", "because")
    if phrase[0] in ("with", "without") and left[-1] in PEOPLE:
        return True
    join = max((index for index, word in enumerate(left) if word in CONJUNCTIONS), default=0)
    if not join:
        return False
    if phrase[0] in LOCATIVES and (left[-1] in LOCAL_SIGNS or _OF_THE_BODY.intersection(phrase)):
        return not {left[join - 1], left[-1]} <= LOCAL_SIGNS
    if phrase[0] in _TEMPORAL or TIME_WORDS.intersection(phrase):
        lasting = {left[join - 1] in LASTING, left[-1] in LASTING}
        return len(lasting) > 1 or bool(set(left[:join]) & (_TEMPORAL | TIME_WORDS))
    alike = {"in", "at", "on"} if phrase[0] in ("in", "at", "on") else {phrase[0]}
    return not alike.isdisjoint(left[max(1, join - 3) : join])
