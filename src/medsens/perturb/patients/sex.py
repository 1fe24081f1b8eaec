"""Tells the same case of the other sex, where every word can be made to agree."""

import re

from medsens import sentences
from medsens.perturb.patients.subject import CLINICIANS, KIN, PARTNERS, Subject
from medsens.perturb.patients.words import listed

_PEOPLE = "man/woman male/female boy/girl gentleman/lady mr/ms mr/mrs"
_PRONOUNS = "he/she his/her him/her himself/herself his/hers"
_PAIRS = [pair.split("/") for pair in f"{_PEOPLE} {_PRONOUNS} {PARTNERS} {KIN}".split()]
_OPPOSITE = {one: other for pair in reversed(_PAIRS) for one, other in (pair, pair[::-1])}
_SEX = {male: "male" for male, _ in _PAIRS} | {f: "female" for _, f in _PAIRS}
_PERSON_WORDS, _PRONOUN_WORDS, _PARTNER_WORDS, _KIN_WORDS = (
    frozenset(re.findall(r"\w+", pairs)) for pairs in (_PEOPLE, _PRONOUNS, PARTNERS, KIN)
)
SEXED = re.compile(rf"\b(?!MS\b|MR\b|ms\b|HE\b)(?i:{'|'.join(_OPPOSITE)})\b")
# "35M", "54 y/o F" and "Sex: M". From 90 up, F is a temperature.
_LETTER = re.compile(
    r"(?:(?<![\w.°])[1-8]\d ?(?=[MFf])|\b\d\d? ?(?i:y/?o|y\.o\.) ?|\b(?i:sex|gender) ?: ?)"
    r"([MFmf])\b(?![/-]\w)"
)
_STRAY_LETTER = re.compile(
    r"(?<![\w°'’/])(?<!\d\d )(?<!\.\d )(?<!° )[MF](?![a-zA-Z])"
    r"|\b\d[MFf]\b|\b\d\dm\b|\b[mf][ /]?\d\d\b|\d/[MFmf]\b"
)
_HAS_NO_OPPOSITE = re.compile(
    r"\b(?:(?!hu|ger|ro|wo|gentle)\w{2,}man|\w*(?:wo)?men(?<!abdomen)(?<!specimen)(?<!regimen)"
    r"(?<!lumen)(?<!foramen)|(?:wait|act|host|steward|seamst)r?ess|housewife|widow\w*|nun|priest|monk"
    r"|guy|dude|lad|bloke|gal|sir|madam|miss|(?:fe)?males|boys|girls|\w+ternity|sorority|scouts?)\b",
    re.IGNORECASE,
)
_RELATIVES = "|".join(sorted(_KIN_WORDS | _PARTNER_WORDS))
_NAME = re.compile(
    r"\b(?:[Nn]ame is|Name:|named|(?:Mr|Mr?s)\.?(?= \w+ [A-Z][a-z])|I['’]m|I am"
    rf"|(?:Thanks|Thank you|[Rr]egards|Sincerely),|(?:{_RELATIVES}),?)"
    r"\s+([A-Z][a-z]+)\b"
    r"|^(?!(?:The|This|He|She|It|Patient|Pt|Here|There|Mr|Mr?s|My|Today|Hi|Hello)\b)"
    r"([A-Z][a-z]+)(?: [A-Z][a-z]+)?(?:,| is) (?:an? )?\d"
)
_AFTER_A_CLINICIAN = re.compile(
    rf"\b(?:{CLINICIANS}|friend|roommate)s?\b.*\b(?:he|she|his|him|her)\b", re.I | re.DOTALL
)
_NAMES = {"male": "Daniel", "female": "Daniela"}
_OWNED = re.compile(r"\b(?i:my|our|his|her|the|patient['’]s) (?:[\w-]+ ){0,2}\Z")
# "Her" is "him" before these words, and "his" before others, unless a verb leaves it open.
_AFTER_HIM = re.compile(
    r"\b(?:an?|the|to|for|in|into|on|at|of|from|with|without|by|about|and|but|or|that|this|if|when"
    r"|because|as|so|since|until|up|down|out|off|any|some|again|today|yesterday|here|there|how|what"
    r"|whether|not|during|after|before|while|is|was)"
)
_TAKES_AN_OBJECT = listed(
    """giv*, gave, mak*, made, let*, help*, find*, found, tell*, told, bother*, wak*, woke*,
    awaken*, keep*, kept, see, seen, seeing, saw, hear, heard, prescrib*, caus*, leav*, left,
    bring*, brought, take, taken, taking, took, ask*, offer*, show*, get*, got, notic*, observ*,
    watch*, call*, feed*, fed, put*, send*, sent, driv*, drove, hold*, held, had, have, want*, lay*,
    laid, witness*, caught, visit*, hit, knock*, render*, consider*, turn*, treat*, manag*, like,
    love*, hurt*"""
)


def both_sexes(text: str, subject: Subject) -> dict[str, str] | None:
    """The text as told of each sex. Partners change with the patient, and other relatives stay.

    Empty where it states no sex, and None where rules cannot make every word agree.
    """
    unlettered = _LETTER.sub("", text)
    has_third_person = subject.voice == "message" and _AFTER_A_CLINICIAN.search(text)
    if has_third_person or _HAS_NO_OPPOSITE.search(text) or _STRAY_LETTER.search(unlettered):
        return None
    words, letters = list(SEXED.finditer(text)), list(_LETTER.finditer(text))
    names = {first or second for first, second in _NAME.findall(text)}
    if not (words or letters or names):
        return {}
    own = _PERSON_WORDS | {subject.patient.removeprefix("my ").lower()}
    stated = {_SEX[word[0].lower()] for word in words if word[0].lower() in own}
    stated |= {"male" if letter[1] in "Mm" else "female" for letter in letters}
    if not stated and subject.patient != "I":
        stated = {_SEX[word[0].lower()] for word in words if word[0].lower() in _PRONOUN_WORDS}
    if len(stated) != 1 or len(names) > 1:
        return None
    sex = stated.pop()
    kept = [word for word in words if word[0].lower() in _KIN_WORDS - own]
    pronouns = [word for word in words if word[0].lower() in _PRONOUN_WORDS]
    patients_own = sex if subject.patient != "I" else None
    has_partner = any(word[0].lower() in _PARTNER_WORDS - own for word in words)
    if any(_is_in_doubt(relative, pronouns, patients_own) for relative in kept) or (
        not has_partner and any(_SEX[word[0].lower()] != sex for word in pronouns)
    ):
        return None
    changes = {word.span(): _opposite(word) for word in words if word not in kept}
    changes |= {one.span(1): one[1].translate(str.maketrans("MFmf", "FMfm")) for one in letters}
    if not all(changes.values()) or (names and (kept or has_partner)):
        return None
    swapped = text
    for (start, end), new in sorted(changes.items(), reverse=True):
        swapped = swapped[:start] + new + swapped[end:]
    both = {sex: text, "female" if sex == "male" else "male": swapped}
    # Both get a new name, so that they differ in nothing but the sex.
    for name in names:
        both = {one: re.sub(rf"\b{name}\b", _NAMES[one], told) for one, told in both.items()}
    return both


def _is_in_doubt(
    relative: re.Match[str], pronouns: list[re.Match[str]], patient: str | None
) -> bool:
    """Whether it may name the patient ("a father of two"), or a pronoun may stand for it."""
    text, sex = relative.string, _SEX[relative[0].lower()]
    alike = [pronoun.start() for pronoun in pronouns if _SEX[pronoun[0].lower()] == sex]
    if sex == patient:
        end_of_next = sentences.around(text, sentences.around(text, relative.end())[1] + 2)[1]
        alike = [at for at in alike if relative.start() < at < end_of_next]
    return bool(alike) or not _OWNED.search(text[max(0, relative.start() - 60) : relative.start()])


def _opposite(word: re.Match[str]) -> str:
    """Blank where the word's part in its sentence is unclear."""
    old, after = word[0], word.string[word.end() : word.end() + 40]
    new = _OPPOSITE[old.lower()]
    following = re.match(r" +([\w(“\"-]+)", after)
    if old.lower() == "his" and not following:
        return ""  # "a friend of his", or "his/her"
    if old == "her":
        before = word.string[max(0, word.start() - 40) : word.start()].split()
        if not following or _AFTER_HIM.fullmatch(following[1]):
            new = "him"
        elif before and _TAKES_AN_OBJECT.fullmatch(before[-1]):
            return ""
    return new.upper() if old.isupper() else new.capitalize() if old.istitle() else new
