"""Phrase tests and verb forms. They rest on word lists and tags, which all pipelines share."""

import re
from collections.abc import Set
from typing import TYPE_CHECKING, NamedTuple

from medsens.lexicon.english import forms, lemmas, word_set
from medsens.lexicon.inflect import singular
from medsens.perturb.syntactic.sentence import Sentence
from medsens.perturb.syntactic.words import (
    AUXILIARIES,
    COMMON_VERBS,
    DETERMINERS,
    MODALS,
    NEGATIONS,
    OPENERS,
    PREPOSITIONS,
    PRONOUNS,
    RANKING_WORDS,
    RELATIVES,
    ROLE_NOUNS,
    SUBORDINATORS,
    VERDICTS,
)

if TYPE_CHECKING:
    from spacy.tokens import Token

FOLLOWING = "which of the following"
# The tagger takes these for participles, in a case that runs on into its question.
_TELLS_A_CASE = word_set("presented came complained brought")
_OPENS_NO_NOUN = OPENERS | AUXILIARIES | RELATIVES | word_set("there also not")
_ADVERBIAL = re.compile(r"\w+(?:al|mon|ous|nt)ly\b|first time\b", re.I)  # "Histologically rosettes"
_SUPERLATIVES = {word for word in RANKING_WORDS if word.endswith("st")} - {"first", "last"}
_PLURALS = word_set("these those they people")
_LATIN_PLURAL = re.compile(r"i$|(?<![ieo])(?<![oehu]m)(?<!in|ll|ul|rt|os)a$")


class Clause(NamedTuple):
    subject: str
    verb: str  # the first finite word
    rest: str

    @property
    def predicate(self) -> str:
        return join(self.verb, self.rest)


def join(*parts: str | None) -> str:
    return " ".join(part.strip() for part in parts if part and part.strip())


def words_of(phrase: str) -> list[str]:
    return re.findall(r"[\w'’]+(?:[-/][\w'’]+)*", phrase.lower())


def has_any(phrase: str, words: Set[str]) -> bool:
    return not words.isdisjoint(words_of(phrase))


def is_negated(phrase: str) -> bool:
    return has_any(phrase, NEGATIONS) or bool(re.search(r"n['’]t\b", phrase))


def lemma(word: str, part: str = "VERB") -> str:
    """The dictionary form, or "" if the word is not known as this part of speech."""
    return "".join(lemmas(word.lower(), part)[:1])


def inflect(verb: str, tag: str) -> str:
    return "".join(forms(verb, tag)[:1])


def is_participle(word: str) -> bool:
    word = word.lower()
    if word.endswith("ed") and not word.endswith("eed"):
        return len(word) > 3
    return word == "found" or (
        lemma(word) not in ("", word) and inflect(lemma(word), "VBN") == word
    )


def is_finite(token: "Token") -> bool:
    """Errs toward yes: a doubtful verb should stop a rule."""
    word = token.lower_
    before = token.nbor(-1).lower_ if token.i else ""
    after = token.nbor().lower_ if token.i + 1 < len(token.doc) else ""
    if word in AUXILIARIES:
        return before != "to" and before not in MODALS
    if not token.i or "-" in (before, after) or before in DETERMINERS - RELATIVES:
        return False
    if before in PREPOSITIONS or before in AUXILIARIES or after in AUXILIARIES or not lemma(word):
        return False
    if token.tag_ == "VBD":
        return before in RELATIVES | PRONOUNS or after not in PREPOSITIONS
    if word.endswith("s") and lemma(word) in COMMON_VERBS and lemma(word) != word:
        return after != "of" or word == "consists"
    return token.tag_ in ("VBZ", "VBP") or (word in COMMON_VERBS and not lemma(word, "NOUN"))


def count_verbs(sentence: Sentence, phrase: str) -> int:
    return sum(map(is_finite, sentence.tokens(phrase)))


def is_noun_phrase(sentence: Sentence, phrase: str, *, relative: bool = False) -> bool:
    """Whether the phrase can move as one noun phrase; `relative` allows one relative clause."""
    words = words_of(phrase)
    if not head_words(phrase) or words[0] in _OPENS_NO_NOUN or _ADVERBIAL.match(phrase):
        return False
    if words[-1] in PREPOSITIONS | (DETERMINERS - {"a"}) | AUXILIARIES | {"and", "or", "not"}:
        return False
    if re.search(r"[:;=]|,(?!\d)|\s[-–]|[-–]\s|[a-z]{2}\. ", re.sub(r"\([^()]*\)", "", phrase)):
        return False
    if has_any(phrase, SUBORDINATORS | word_set("except what how but then so he she it they")):
        return False
    if pronoun := re.search(r" (?:that|which|who|whose) ", phrase):
        return (
            relative
            and not count_verbs(sentence, phrase[: pronoun.start()])
            and count_verbs(sentence, phrase) <= 1
        )
    return not count_verbs(sentence, phrase) and not has_any(phrase, _TELLS_A_CASE)


def head_words(phrase: str) -> list[str]:
    """A noun phrase's words up to its head: "the main cause" of "the main cause of gout"."""
    words = words_of(re.sub(r"\([^()]*\)", "", phrase))
    for i, word in enumerate(words[1:], 1):
        after = words[i + 1] if i + 1 < len(words) else "of"
        is_modifier = is_participle(word) or word in ("present", "responsible", "common", "useful")
        follows_noun = words[i - 1] not in DETERMINERS | RANKING_WORDS and words[i - 1][-2:] != "ly"
        if word in PREPOSITIONS | RELATIVES or word in ("due", "having", "causing", "involving"):
            return words[:i]
        if follows_noun and (word == "following" or (after in PREPOSITIONS and is_modifier)):
            return words[:i]
        is_adverb = word == "not" or (word.endswith("ly") and bool(lemma(word, "ADV")))
        if follows_noun and is_adverb and lemma(words[i - 1], "NOUN") in ROLE_NOUNS:
            return words[:i]
        takes_object = after in ("the", "a", "an") or is_plural_word(words[i - 1])
        if follows_noun and takes_object and word.endswith("ing") and lemma(word):
            return words[:i]
    return words


def head_word(phrase: str) -> str:
    return "".join(head_words(phrase)[-1:])


def is_plural_word(word: str) -> bool:
    return word in _PLURALS or (singular(word) != word and not word.endswith(("'s", "’s")))


def is_plural(phrase: str) -> bool | None:
    """None where the number is in doubt, as when "and" may join the head or a later noun."""
    head = head_words(split_adverbs(phrase)[0])
    if not head or "or" in head or re.search(r'["“]', phrase):
        return None
    if is_plural_word(head[-1]):
        return None if head[0] in ("a", "an") and "and" not in head else True
    if "and" in words_of(phrase) or not head[-1].replace("-", "").isalpha():
        return None
    # Latin plurals, and participles that follow the true head.
    is_doubtful = _LATIN_PLURAL.search(head[-1]) or (head[-1].endswith("ing") and len(head) > 1)
    return None if is_doubtful else False


def names_role(phrase: str) -> bool:
    """Whether an option could be the phrase's value: "drug of choice", but not "aspirin"."""
    words, head = words_of(phrase), head_words(phrase)
    if not head or has_any(" ".join(head), VERDICTS - {"correct"}) or "following" in head:
        return False
    if head[0] in (DETERMINERS - {"the"}) | {"one", "all"} or "the" in head[1:]:
        return False
    first, *others = head[head[0] == "the" and len(head) > 1 :]
    if first in ("most", "least"):
        return len(others) > 1 and not is_plural_word(others[0])
    if first in _SUPERLATIVES:
        return bool(others)
    is_role = (lemma(head[-1], "NOUN") or head[-1]) in ROLE_NOUNS
    # "Primary tooth" and "gold standard" are whole terms, with nothing left to ask.
    is_term = first in ("primary", "major", "gold") or (first == "normal" and len(head) < 3)
    is_ranked = first in RANKING_WORDS and not is_term
    return is_role and (is_ranked or len(words) > len(head) or head[-1] == "diagnosis")


def with_article(role: str) -> str:
    """Exam stems drop "the", which a full question needs."""
    if re.match(r"the\b|\S+['’]s? ", role, re.I):
        return role
    return f"the {role}"


def with_ranked_article(subject: str) -> str:
    """Supplies "the" only where no sentence can do without it: "the sharpest cusp"."""
    first, second, *_ = *head_words(subject), "", ""
    is_ranked = lemma(second, "ADJ") if first in ("most", "least") else first in _SUPERLATIVES
    return f"the {subject}" if is_ranked and names_role(subject) else subject


def split_clause(sentence: Sentence, text: str) -> Clause | None:
    """Cuts the text at its first finite verb, unless that verb is in a subordinate clause."""
    tokens = sentence.tokens(text)
    verbs = [token for token in tokens[1:] if is_finite(token)]
    if not verbs:
        return None
    verb = verbs[0]
    # In "the drug levels are", a supposed verb before an auxiliary is a noun or a participle.
    auxiliary = next((token for token in verbs if token.lower_ in AUXILIARIES), verb)
    if verb.i + 1 < auxiliary.i:
        return None
    cut = verb.idx - tokens[0].idx
    word = "cannot" if text[cut:].startswith("cannot") else verb.text
    subject, rest = text[:cut].strip(), text[cut + len(word) :]
    if rest[:1] not in ("", " ") or has_any(subject.partition(" ")[2], RELATIVES):
        return None
    return Clause(subject, word, rest.strip())


def split_adverbs(subject: str) -> tuple[str, str]:
    """Parts "the drug most likely" into "the drug" and "most likely"."""
    adverb = (
        r"(?:most|least|best|also|often|always|never|further|then|later|now|again|still|next"
        r"|(?!\w*(?:fami|supp|ma|ga|cty)ly)[a-z]+ly)"
    )
    found = re.search(rf"(?: {adverb})+$", subject)
    return (subject[: found.start()], found[0].strip()) if found else (subject, "")
