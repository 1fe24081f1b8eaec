"""Changes the capital of a word that moves to or from the start of a sentence."""

import re

from medsens.lexicon.english import parts_of_speech, word_set
from medsens.perturb.syntactic.words import FUNCTION_WORDS, PEOPLE, RANKING_WORDS, VERDICTS

_NEVER_NAMES = (FUNCTION_WORDS | PEOPLE | RANKING_WORDS | VERDICTS) | word_set(
    """which what who how why where no not one two three four five six seven eight nine ten
    according based due prior following vitamin type class grade stage phase factor"""
)
# Names that are also common words.
_NAMES = word_set(
    """angle's apgar baker barrett bell bishop black bowman brown burton china cooper crohn dean
    down fisher frank gram graves hunter hurler jones ludwig mallory march marfan may miller
    newton parkinson pick pott potter reed rocky smith still turkey turner ward warren west whipple
    wilson wood young's salmonella shigella chlamydia candida plasmodium"""
)
_MEDICAL_WORD = re.compile(
    r"[a-z]{3,}(?:itis|osis|iasis|emia|uria|omas?|pathy|plasia|trophy|ectomy|otomy|ostomy|plasty"
    r"|scopy|graphy|gram|metry|penia|algia|plegia|rrho?ea|cytes?|blasts?|clasts?|ases?|ation|ism"
    r"|ology|genic|ical|ular|ental|eal|ial|oid|otic|atic|amide|azole|mycin|cillin|cycline|olol|pril"
    r"|statin|caine|azine|ipine|amine|idine|sone|ide|ate|ous|ive|ary|ity|ally"
    r"|graphic|logic|onic|ic|olar|[rnt]al|ment|ness|tions?|sions?|esis|ysis"
    r"|aly|ine|ol|one|ium|mab|nib|vir|arin|oxin|ulin|ormin|fen)"
)
_PREFIXES = word_set("anti bi extra hyper hypo inter intra multi non peri post pre sub supra")


def lower_first(text: str) -> str:
    """Lowers the first word if it is surely no name."""
    return text[0].lower() + text[1:] if not _may_be_name(text) else text


def _may_be_name(text: str) -> bool:
    """In doubt a word keeps its capital, which is the smaller fault."""
    word, _, rest = text.partition(" ")
    stem = re.split(r"[-/,:;]", word)[0]
    if word == "A":
        return bool(re.match(r"(?:and|or|is|band|wave)\b", rest))
    if not re.fullmatch(r"[A-Z][a-z]+(?:['’]s?)?", stem):
        return True
    plain = stem.lower().replace("’", "'")
    if plain in _NAMES:
        return True
    if plain.removesuffix("'s") in _NEVER_NAMES or plain in _PREFIXES:
        return False
    if "'" in plain or re.match(r"[A-Z][a-z]", rest) or re.search(r"-[A-Z][a-z]", word):
        return True
    return not (_MEDICAL_WORD.fullmatch(plain) or parts_of_speech(plain))


def upper_first(text: str) -> str:
    """Leaves pH, mRNA, p53 and β-blocker as they are."""
    if re.match(r"(?:a|[a-z]{2,})(?![\w])|x-ray", text):
        return text[0].upper() + text[1:]
    return text
