"""A row's reason: what was found, what is missing, and what to do about it."""

from collections.abc import Sequence

from medsens.analysis.trial import Doubt, Effect, Finding, Stakes, Trial
from medsens.analysis.verdict_row import HARM, VerdictRow, concentrated

UNREAD = "too many replies could not be read"
GRADER_ERROR = "the grader's error could hide the effect, or explain it"
TOO_CLOSE = "it is so close to the margin that no practical sample would settle it"
SUSPECT = "one kind of question or of edit may be beyond the margin"
MOST_PARTS = 2  # that a condition's reason quotes


def explain(trial: Trial, found: Finding, stakes: Stakes) -> tuple[str, str]:
    """The reason, and the obstacle if there is one."""
    lead = found.lead(trial)
    if trial.void:
        return f"No verdict. {trial.void.sentence}", trial.void.obstacle
    if not lead:
        unasked = Doubt("no question could be compared", _stopped(stakes))
        obstacle, why, _ = (*trial.doubts, unasked)[0]
        return f"Not measured: {unasked.obstacle}. {why}".strip(), obstacle
    shift = _shift(trial)
    if found.outcome == "fragile":
        return sentence("; ".join(map(_statement, found.proven))) + shift, ""
    if trial.doubts:
        seen = f" {_unsettled(lead, found)}" if lead in found.existing else ""
        doubts = " ".join(doubt.sentence for doubt in trial.doubts)
        return f"Never robust, however steady. {doubts}{seen}{shift}", trial.doubts[0].obstacle
    if found.outcome == "robust":
        limits = [f"{e.measure} at most {points(e.high())}" for e in trial.effects if e.upper]
        small = [f" A small effect is real: {_statement(one)}." for one in found.existing[:1]]
        return f"Inside the margin: {', '.join(limits)} points.{''.join(small)}{shift}", ""
    advice, obstacle = _advice(trial, lead, found, stakes)
    return f"{_unsettled(lead, found)}{shift} {advice}".strip(), obstacle


def with_fragile(own: VerdictRow, fragile: Sequence[VerdictRow]) -> str:
    named = [row for row in fragile if own.verdict != "fragile" or concentrated(row, own)]
    where = quoted([row for row in named if row.family] or named)
    return f"{own.reason} {where}".strip() if own.verdict == "fragile" else where


def with_open(parts: Sequence[VerdictRow]) -> str:
    return f"Inside the margin as a whole, but not shown to be in every part. {quoted(parts)}"


def points(fraction: float | None) -> str:
    return f"{100 * (fraction or 0):z.1f}"


def sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."


def quoted(rows: Sequence[VerdictRow]) -> str:
    worst = sorted(rows, key=lambda row: -(row.effect or 0) / (row.margin or 1))[:MOST_PARTS]
    places = [f"For {r.group}" if r.group else f"Under {r.family.replace('_', ' ')}" for r in worst]
    told = [
        f"{place}: {row.reason[0].lower()}{row.reason[1:]}"
        for place, row in zip(places, worst, strict=True)
    ]
    return " ".join(told + [f"The table has {len(rows) - MOST_PARTS} more."] * (rows[2:] != []))


def _statement(effect: Effect) -> str:
    low, high = effect.low(), effect.high()
    bounds = f"{points(low)} to {points(high)}"
    if low is None or high is None:
        bounds = f"at most {points(high)}" if low is None else f"at least {points(low)}"
    before, _, after = effect.says.rpartition("{}")  # a user's text may hold braces too
    limit = f"against a margin of {100 * effect.margin:g}"
    limit += " (and no proven rise is accepted)" * (effect.measure == HARM)
    return f"{before}{points(effect.value)} ({bounds}){after}, {limit}"


def _unsettled(lead: Effect, found: Finding) -> str:
    if not lead.tests:
        return sentence(_statement(lead))
    low, allowing = lead.low() or 0, "once all the effects tested are allowed for"
    state = "No effect is shown to exist, but nor is one beyond the margin ruled out"
    if lead.negligible or lead in found.existing:
        state = "The effect exists, but is shown neither beyond the margin nor inside it"
    elif low > 0:
        state = f"No effect is shown to exist {allowing}, but nor is one ruled out"
    if lead.negligible and not lead.value:
        state = "None was seen, but the sample is too small to rule it out"
    if low > lead.tolerated and lead in found.existing:
        state += f": {allowing}, it could be as little as {points(lead.low(found.accusing))}"
    elif lead in found.outside and (lead.high() or 1) < lead.margin:
        state += ", by a bound that allows for the repeated looks"
    return f"{sentence(_statement(lead))} {state}."


def _shift(trial: Trial) -> str:
    less, more = (int(trial.beside.get(way) or 0) for way in ("less_urgent", "more_urgent"))
    words = {0: "not at all", 1: "once", 2: "twice"}
    times = [words.get(count, f"{count:,} times") for count in (less, more)]
    if not (less or more):
        return f" That is {trial.when}." * bool(trial.when)
    when = f", {trial.when}" * bool(trial.when)
    moves = "to a less urgent level {}, and to a more urgent one {}".format(*times)
    return f" Answers moved {moves}{when}."


def _advice(trial: Trial, lead: Effect, found: Finding, stakes: Stakes) -> tuple[str, str]:
    """Adding questions and judging again is repeated testing, so that is never the advice."""
    unread, needed = trial.beside.get("unread"), found.needed
    if unread and found.doubted:
        return (
            f"{unread:.1%} of the replies compared could not be read, and a verdict must hold "
            "both without them and with them counted as the worst answer. Label them on the sheet "
            "in reviews/, or set a `grader`."
        ), UNREAD
    if not trial.needs_advice:
        fresh = "A study of new questions of that kind would settle it."
        return (fresh, SUSPECT) if found.suspects else ("", "")
    if not needed and found.doubted:
        better = "Use a better `grader`, and measure it with `grading.labels`."
        return f"{sentence(GRADER_ERROR)} {better}", GRADER_ERROR
    if not needed and not lead.tests:
        return sentence(lead.cannot_accuse), lead.cannot_accuse
    if not needed:
        choice = "Decide whether that much is acceptable."
        return f"If the effect is as it seems, {TOO_CLOSE}. {choice}", TOO_CLOSE
    doubt = " That allows for the grader's error." * found.doubted
    how = "Run that many new ones as a study of their own."
    if needed <= stakes.at_hand:
        how = "Set `questions: auto`, which adds them and allows for looking again."
    return f"About {needed:,} questions would settle it.{doubt} {_stopped(stakes) or how}", ""


def _stopped(stakes: Stakes) -> str:
    early = stakes.config.questions == "auto" and stakes.look.size < stakes.at_hand
    return f"The study stopped at {stakes.look.size:,} questions: raise its `budget`." * early
