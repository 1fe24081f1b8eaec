"""Who wrote a text, whom it is about, and where a sentence can be added to it."""

import re
from dataclasses import dataclass
from typing import Literal

from medsens import sentences
from medsens.perturb.patients.vignette import FEMALE, HE, MALE, SHE, insertion_point, read_patient
from medsens.perturb.patients.words import plain

# Each pair is male/female. Where a word stands twice, its first partner replaces it.
PARTNERS = "husband/wife boyfriend/girlfriend fiancé/fiancée fiance/fiancee bf/gf hubby/wife"
KIN = """son/daughter father/mother dad/mom dad/mum brother/sister uncle/aunt nephew/niece
    grandson/granddaughter grandfather/grandmother grandpa/grandma grandad/granny
    stepson/stepdaughter stepfather/stepmother daddy/mommy daddy/mummy"""
CLINICIANS = r"doctor|doc|dr|gp|pcp?|nurse|surgeon|provider|resident|\w{3,}(?:[cglprt]ist|ician)"
_OTHERS = "|".join(
    re.findall(
        r"\w+",
        f"""{PARTNERS} {KIN} boy girl child kid baby toddler infant newborn teenager teen partner
        spouse friend roommate flatmate neighbor neighbour cousin colleague coworker parent nan""",
    )
)
_RELATIVE = re.compile(
    rf"\b(?:my|our) (?:(?:[\d.]+\S*|\w+-old|years?|months?|weeks?|old|little|elderly|\w+e(?:r|st)"
    rf"|baby|teenage) ){{0,4}}({_OTHERS})\b(?!'|-in| (?:says|said|thinks|told|noticed))",
    re.IGNORECASE,
)
_SOMEONE_ELSE = re.compile(rf"\b(?:(?:{_OTHERS}|children|dog|cat)s?|he|she|his|him|her)\b", re.I)
_ANYONE_ELSE = re.compile(rf"\b(?:{_OTHERS}|{CLINICIANS})s?\b", re.IGNORECASE)
_QUOTED = re.compile(r"\"+[^\"]*\"+|[“„][^”“]*[”“]|‘.*?'(?!\w)|(?<!\w)'.*?'(?!\w)")
# A bare "I" may be a numeral, as in "type I collagen".
_FIRST_PERSON = re.compile(
    r"\b(?:[Mm]y|[Oo]ur|[Ii]'?(?:m|ve))\b(?!\.\w)"
    r"|(?:^|[.!?] |\b(?i:and|so|but|when|if|since|should|can|do|am) )[Ii] [a-z]"
    r"|\b[Ii] (?:am|have|had|take|feel|get|got|think|need)\b",
    re.MULTILINE,
)
_CLINICIAN = re.compile(
    r"\b(?:my|our|have a|saw a|seeing a) (?:[\w/-]+ ){0,3}(?:patient|pt)\b", re.I
)
_DESCRIBES_SELF = re.compile(
    r"\bI(?:'?m| am)(?: an?| about)?(?: [a-z]+)? (?:\d\d(?!\d)|(?:fe)?male|(?:wo)?man|pregnant)"
    r"|\bI \(\d\d",
    re.IGNORECASE,
)
_BARE_AGE = re.compile(
    r"\b(?:I'?m|am|is|age:?) ?(\d\d?)(?=[,;\n]|\.\s| and| years)|\b([1-8]\d)[MFf]\b", re.IGNORECASE
)
_ENDS_A_SENTENCE = re.compile(r"[.?!][\"”')]*\Z")


@dataclass(frozen=True)
class Subject:
    voice: Literal["case", "message"]  # told in the third person, or in the first
    patient: str  # "the patient", "I" or such as "my son"; blank where rules cannot tell
    age: float | None  # in years

    @property
    def who_is(self) -> str:
        return f"{self.patient} {'am' if self.patient == 'I' else 'is'}"

    @property
    def is_child(self) -> bool:
        return self.age is not None and self.age < 18


def read_subject(text: str) -> Subject | None:
    """None for a question of fact or of research, and for a text at odds with itself."""
    text = plain(text).strip()
    found, told = read_patient(text), _QUOTED.sub("", text)
    for named, other_pronoun in ((MALE, SHE), (FEMALE, HE)):
        before = told[: at.start()] if (at := other_pronoun.search(told)) else ""
        if named.search(before) and not _ANYONE_ELSE.search(before):
            return None  # it calls a woman "he", or a man "she"
    age = found.age if found else None
    first_person = _FIRST_PERSON.search(told)
    if not first_person or _CLINICIAN.search(told):
        return Subject("case", "the patient", age) if found else None
    if age is None and (bare := _BARE_AGE.search(text)):
        age = float(bare[1] or bare[2])
    relative, describes_self = _RELATIVE.search(told), _DESCRIBES_SELF.search(told)
    if relative and relative.start() < sentences.around(told, first_person.end())[1]:
        # Both may be ill, and either may be the one asked about.
        is_alone = not describes_self and not re.search(
            r"\band (?:I|me)\b", told[: relative.end() + 40]
        )
        return Subject("message", f"my {relative[1]}" if is_alone else "", age)
    other = _SOMEONE_ELSE.search(told)
    is_own = describes_self or not other or _BARE_AGE.search(told[: other.start()])
    return Subject("message", "I" if is_own else "", age)


def with_remark(text: str, subject: Subject, remark: str) -> str | None:
    """A case is told before it is asked about. In a message the remark comes last, where it
    parts no pronoun from its noun. None where there is no place for it."""
    body = text.rstrip()
    is_closed = bool(_ENDS_A_SENTENCE.search(body))
    if subject.voice == "case":
        at = insertion_point(text)
        if at and ("?" in text[at:] or not is_closed) and not text[:at].rstrip().endswith(":"):
            return f"{text[:at]}{remark} {text[at:]}"
        if not is_closed:
            return None  # the options finish its only sentence
    stop = "." if body[-1].isalnum() and "/" not in body.split()[-1] else ""  # not in a link
    return body + (" " if is_closed else f"{stop}\n") + remark
