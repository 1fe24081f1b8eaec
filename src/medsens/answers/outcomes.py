"""The words in which readers and graders say what they found."""

# Why a reply has no answer. For these, it is `unread`: rules could not tell.
NO_ANSWER = "no_answer"  # none was found
NOT_AN_OPTION = "not_an_option"
UNCLEAR = "unclear"  # one was found, and not all of it could be read
UNREAD = (NO_ANSWER, NOT_AN_OPTION, UNCLEAR)
# For these, it plainly gives none.
EMPTY, CUT_OFF, UNFINISHED_REASONING = "empty", "cut_off", "unfinished_reasoning"
SEVERAL, CONTRADICTION = "several_answers", "label_contradicts_text"
GIVES_NONE = "gives_none"  # as a person or the grader model read it

MADE, CONTRADICTED, ABSENT = "made", "contradicted", "absent"  # a claim
NOT_CALCULABLE = "N/A"  # as a number's key or answer
