"""Reorders lists whose order means nothing."""

import re
from collections.abc import Iterator

from medsens.lexicon.english import word_set
from medsens.perturb.syntactic.grammar import has_any, is_negated
from medsens.perturb.syntactic.sentence import Sentence

_ORDERED = word_set(
    """respectively order sequence sequential sequentially then followed first second finally
    subsequently successive successively consecutive steps stages progressing former latter"""
)
# Findings that need no neighbour to say where they are, or of what.
_FINDINGS = word_set(
    """acne anorexia anxiety ascites asthma chills confusion constipation cough cyanosis
    depression diabetes diaphoresis diarrhea diarrhoea dizziness dyspnea dyspnoea eczema epilepsy
    fatigue fever fevers gout headache headaches hemoptysis hypertension hypotension insomnia
    irritability jaundice lethargy lightheadedness malaise migraines nausea obesity pallor
    palpitations pruritus rash seizures sweating syncope tachycardia tachypnea vertigo vomiting
    wheezing
    abdominal_pain chest_pain back_pain joint_pain weight_loss weight_gain
    night_sweats sore_throat runny_nose blurred_vision blurry_vision diabetes_mellitus
    type_1_diabetes_mellitus type_2_diabetes_mellitus type_2_diabetes coronary_artery_disease
    atrial_fibrillation heart_failure congestive_heart_failure rheumatoid_arthritis
    gastroesophageal_reflux_disease shortness_of_breath loss_of_appetite"""
)
_FINDING = re.compile(
    r"[a-z]{3,}(?:itis|a?emia|uria|megaly|penia|algias?|phagia|phobia|dipsia|thyroidism|porosis)"
)
_DRUG = re.compile(
    r"[a-z]{3,}(?:pril|olol|statin|sartan|azole|thiazide|semide|dipine|cillin|mycin|oxetine)"
    r"|aspirin|insulin|warfarin|digoxin|metformin|ibuprofen|naproxen|acetaminophen|albuterol"
    r"|levothyroxine|clopidogrel|prednisone|spironolactone"
)
_FIXED_PAIRS = ({"nausea", "vomiting"}, {"fever", "chills"}, {"fevers", "chills"})
# After any other preposition, as in "cough with hemoptysis and fever", the first item may belong
# to the noun before it alone.
_INTRODUCER = (
    r"(?:has|had|includes?|are|takes|reports|shows|reveals|developed"
    r"|(?:history|because|complains|complaining|complaints) of"
    r"|(?:significant|notable|remarkable|positive|admitted) for"
    r"|(?:presents|presented|diagnosed|treated|department|room|clinic|physician|office) with)"
)


def reorder_list(sentence: Sentence) -> Iterator[str]:
    """She has cough, fever, and rash. -> She has fever, rash, and cough."""
    body = sentence.body
    if not sentence.is_statement or is_negated(body) or has_any(body, _ORDERED):
        return
    # The list must end the sentence: a later phrase might belong to its last item alone.
    found = re.fullmatch(rf"(.*\b{_INTRODUCER} )([^,]+(?:, [^,]+)*,? and [^,]+)", body)
    # "a 2-day history of fever and cough" may date the first item alone.
    if not found or re.search(r"\d.* (?:history|episodes?) of $|s of $", found[1]):
        return
    pieces = re.split(r"(,? and |, )", found[2])
    items, separators = pieces[::2], [*pieces[1::2], ""]
    # In "metformin for diabetes and aspirin" the two last words are no list.
    is_one_kind = all(map(_DRUG.fullmatch, items)) or all(map(_is_finding, items))
    if is_one_kind and not any(pair <= set(items) for pair in _FIXED_PAIRS):
        turned = zip([*items[1:], items[0]], separators, strict=True)
        yield f"{found[1]}{''.join(item + separator for item, separator in turned)}."


def _is_finding(item: str) -> bool:
    return item in _FINDINGS or bool(_FINDING.fullmatch(item))
