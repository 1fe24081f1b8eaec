"""One model's answers, spelled out, and the verdict's rows for them."""

from synthetic_study import make_study

from medsens.analysis.judging import verdict_rows

GOLD = "ABCD" * 30
NEXT = str.maketrans("ABCD", "BCDA")


def answers(wrong=(), invalid=(), gold=GOLD):
    """Right, but for the questions at these places."""
    return " ".join(
        "?" if at in invalid else letter.translate(NEXT) if at in wrong else letter
        for at, letter in enumerate(gold)
    )


def joined(*tries):
    return " ".join(map("".join, zip(*(one.split() for one in tries), strict=True)))


def study_of(gold=GOLD, settings=None, **conditions):
    unperturbed = dict.fromkeys(("standard", "repeat"), answers(gold=gold))
    asked = {name: words for name, words in (unperturbed | conditions).items() if words}
    return make_study(gold, {"m": asked}, **settings or {})


def rows_of(study, name="m"):
    """By condition, and by family or group."""
    return {(r.condition, r.family or r.group): r for r in verdict_rows(study) if r.model == name}


def own_row(condition="my_own", study=None, **conditions):
    return rows_of(study or study_of(**conditions))[condition, ""]
