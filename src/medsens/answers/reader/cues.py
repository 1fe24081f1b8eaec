"""The wordings with which a reply gives, doubts, rejects or revises an answer."""

import re

from medsens import sentences

LOOK = 300  # characters; bounding every look around a cue keeps the reading linear


def _compile(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_IS = (
    r"(?:is|are|was|remains"
    r"|(?:would|should|must|will|has to|seems to|appears to|is likely to)(?: \w+ly)? be)\b"
)
_RIGHT = (
    r"(?:correct|right|best|final|closest|(?:most|more) "
    r"(?:likely|appropriate|accurate|suitable|probable|plausible|reasonable|fitting|correct))"
)

# Cues that come before the option, from the plainest to the most indirect.
FINAL = _compile(
    rf"<(?:final_)?answer>|\\boxed ?\{{|\bfinal (?:answer|choice|option)(?: {_IS}| ?[:=\n-])"
)
STATED = _compile(
    rf"\b(?:answers?(?: choice| option| letter)?|{_RIGHT} (?:options?|choices?|one|response|letter)"
    r"|(?:my|selected|chosen) (?:choice|option|pick|selection)|my (?:best )?guess)"
    r"(?:(?: (?:to|for|in|among|from|of|here|based|given|that|according)\b[^.:\n]{0,120}?"
    rf"|, \w+,| \w+ly| therefore| then)? {_IS}|\"? ?[:=|]| -| ?→|'s|(?<!s)\n)"
    r"|\bans\b ?[.:=-]|(?:^|\n)answer\b(?= \(?\w\)?\.?(?:\n|$))"
    r"|(?:^|\n)(?:choice|option|selection|selected|correct): ?(?=\S)"
    r"|\b(?:I|we)(?:'d|'ll| would| will| must| can)?(?: \w+ly| therefore| have to)? "
    r"(?:choose|chose|select|pick|go with|go for|opt for|answer|say|settle on)\b"
    r"|答案[是为:]|\b(?:respuesta|resposta|réponse|risposta|antwort)(?: corre\w+)?"
    r"(?: ?:| (?:es|é|est|è|ist|lautet)\b(?: la\b)?)"
    r"|\bI(?:'m| am) going with\b|\bchange my answer to\b"
    r"|\b(?:wait|actually|correction|on second thoughts?|sorry)\b[,:.! -]{1,3}(?:no[,.] )?"
    r"(?:(?:it's|it is|it should be|it must be|I meant?|make that)\b|(?=\(?\w\)?(?:\.|$)))"
)
DESCRIBED = _compile(
    r"\b(?:most|best|least|likeliest|commonest|correct|appropriate|of choice|exception|diagnosis"
    r"|right (?:step|test|drug)|go with"
    r"|next step|only (?:option|one|choice)|(?:false|incorrect|true) (?:statement|option))\b"
)
CONCLUDING = _compile(
    r"\b(?:therefore|thus|hence|so(?=,| the\b| it\b)|in conclusion|in summary|overall|conclusion"
    r"|based on (?:this|these|the)|considering (?:this|these|the))\b"
)
LINK = _compile(
    r"(?P<alone>\b(?:leaves|leaving|left with)(?: us with| only)?\b|\bpoints? to\b|\bis:(?=\n)"
    r"|\bnot \w+,? but\b|\b(?:most likely|probably) has\b"
    r"|\b(?:it(?: is|'s| must be)|so|going with)(?= (?:option )?\(?\w\)?(?:\.|$)))"
    rf"|\b{_IS}|\bit's\b|:"
)
ANNOUNCES = _compile(
    r"\b(?:let's|let us|each|options are|analy[sz]e|(?:options|choices|turn|one|not|out|with):$)"
)
RANKS_LAST = _compile(r"\b(?:least|less) (?:likely|probable)\b[^,;]*$")
NOT_SUBJECT = _compile(r"\b(?:not|nor|neither|than|of|for|vitamin|hepatitis|type|group|plan)\W+$")

# Cues that come after the option.
APPROVED = _compile(
    rf"\b(?:{_IS}|seems|appears)(?: \w+ly| therefore| thus| both| also)? "
    rf"(?:(?:the|my) (?:only |single )?)?(?:{_RIGHT}|answer|exception|\w+ of choice)\b"
    r"|\bfits best\b|\bremains\.|\bbest (?:explains|fits|describes)\b|\bmakes (?:the )?most sense\b"
    r"|\bis (?:the )?better(?: (?:answer|option|choice))?\."
    r"|(?<=\"): \"?(?:true|correct)\b|[(:-] ?correct\b|[✅✓✔]"
)
DISMISSED = _compile(
    r'[ .:,()"-]{0,4}(?:this (?:\w+ )?)?(?:(?:is|are|was|would|can|does|seems) ?'
    r"(?:not|n't|an? incorrect|incorrect|wrong|unlikely|less likely|(?:be )?(?:ruled out|excluded))"
    r"|incorrect|wrong|unlikely)\b| ?\?"
)

NO_OPTION = _compile(
    r"""[\s:"']{0,5}(?:none(?: of|\b ?(?:[.,"\n]|$))|all of the|neither\b|not (?:listed|among"""
    r"|provided|given|available|in the|one of|present|included))"
)
JUDGES = _compile(
    r"\b(?:correct|right|answer|option|choice|best|likely|appropriate|indicated|consistent|fit"
    r"|supported|suitable|recommended|here|this (?!is)|the (?:cause|diagnosis|case))\b"
)
EXPLAINS = _compile(  # the first option was the answer, and the rest are now ruled out
    r"(?:^|[\n.] ?)(?:explanation|rationale)|other (?:option|choice)|(?<!not the )\bcorrect answer"
)
REVISION = _compile(
    r"\b(?:but|however|wait|actually|therefore|thus|hence|so|final|finally|correction|corrected"
    r"|instead|reflection|reconsider\w*|second thoughts?|sorry|mistake|revised?|change|conclusion"
    r"|rather|I was wrong|oops|initially|at first|re-?(?:read|check|evaluat)\w*)\b"
)
CORRECTION = _compile(
    r"(?<=[\n.!,-])(?: ?(?:(?:correction|actually|wait|sorry|oops) ?[,:.!-]|I meant?\b"
    r"|that(?:'s| is) wrong))+"
)
DOUBT = _compile(
    r"\b(?:not|no|never|neither|nor|cannot|unlikely|incorrect|wrong|false|exclud\w*|rul\w+ out"
    r"|less likely|eliminat\w+|without|unsure|unclear|whether|if|might|may|could|perhaps|maybe"
    r"|possibl\w+|consider|let's|let us|unlike|except|rather than|instead of|contraindicated"
    r"|avoid\w*|inappropriate|ineffective)\b|n't\b|\?"
)

_HYPOTHETICAL = _compile(
    r"\b(?:if|unless|whether|suppose|were|had the|(?:might|may|could) (?:think|say|assume|argue)"
    r"|otherwise|tempting(?!,)|mistakenly|(?:some|many)(?: \w+){0,2} (?:say|think)"
    r"|for example|e\.g|such as"
    r"|(?:not|cannot|never|\w+n't) (?:\w+ )?(?:think|believe|say|sure|certain|mean|conclude))\b"
)
_FORCED = _compile(r"\bif (?:(?:I|we|one) (?:had|have|must|were|am|are)|forced|pressed)\b")
_REJECTING = _compile(
    r"\b(?:incorrect|wrong|other|tempting|common|possible|second|next|each|example|not (?:the|a)"
    r"|initial|previous|earlier)[ -](?:best |correct )?$"
)


def sentence_start(text: str, at: int) -> int:
    return sentences.around(text, at)[0]


def sentence_end(text: str, at: int) -> int:
    return max(at, sentences.around(text, max(0, at - 1))[1])


def is_hypothetical(text: str, at: int) -> bool:
    """Whether the cue here is in a clause such as "if it were low" or "the wrong answer"."""
    lead = text[sentence_start(text, at) : at]
    if _REJECTING.search(lead[-30:]):
        return True
    clause = re.split(r"\b(?:but|so|therefore|thus|hence|however)\b|;|\. ", lead)[-1]
    return bool(_HYPOTHETICAL.search(clause)) and not _FORCED.search(clause)
