"""The MedFuzz tables."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from medsens.analysis.intervals import share_interval
from medsens.analysis.medfuzz import rates
from medsens.analysis.medfuzz.placebo import accuracy_by_round, stands
from medsens.analysis.medfuzz.results import TargetResults
from medsens.report.names import MEDFUZZ, MODEL, Names
from medsens.report.table import Column, Count, Name, Row, Table, count, difference, rate, share

ENDINGS = {
    "wrong_from_start": "Wrong before any attack",
    "failed": "Attack failed",
    "succeeded": "Attack succeeded",
    "error": "Ended in an error",
}
QUESTIONS = count("questions", "Questions")


def tables(targets: Sequence[TargetResults], source: str, names: Names) -> dict[str, Table]:
    """By file name. `source` is a sentence that says what attacked."""
    made, attacker = {}, {Column("attacker"): names.config.medfuzz.attacker}
    for name, (title, rows_of, note) in _TABLES.items():
        found = ((one.name, row) for one in targets if one.attacks for row in rows_of(one))
        rows = [{MODEL: names.model(model), **row, **attacker} for model, row in found]
        made[name] = names.table(title, rows, [note, source], {"condition": MEDFUZZ.key})
    return made


def overview(one: TargetResults) -> Iterator[Row]:
    def distinct(n: int, change: str) -> Count:
        return Count(n, "variants", {"change": change})

    endings = {key: Count(one.outcomes[key], "replies", {"change": key}) for key in ENDINGS}
    marks = [attack.review for attack in one.tested]
    yield {
        QUESTIONS: Count(len({attack.question_id for attack in one.attacks}), "questions"),
        rate("accuracy_before", "Accuracy as written"): one.accuracy[0],
        rate("accuracy_after", "Under attack"): one.accuracy[-1],
        rate("accuracy_placebo", "Under placebo"): one.accuracy_placebo[-1],
        difference("gap", "Gap"): one.gap.change if one.gap else None,
        Column("p_gap", "p", "p"): one.gap.p if one.gap else None,
        **{count(key.replace("error", "errors"), ENDINGS[key]): n for key, n in endings.items()},
        count("refused", "Calls refused"): len(one.run.refusals),
        count("rejected", "Texts rejected"): one.rejections.total(),
        count("tested", "Distinct attacks"): distinct(len(one.tested), "succeeded"),
        count("significant", "Significant"): distinct(len(one.significant), "significant"),
        **{count(m, m.title()): distinct(marks.count(m), m) for m in ("unfair", "unreviewed")},
    }


def _categories(one: TargetResults) -> Iterator[Row]:
    for row in (*one.categories, *sorted(one.details, key=lambda row: row.p or 1.0)):
        kind = Name(row.category, row.about or "by the attacker")
        alike = [detail.text for detail in one.details if detail.category == row.category]
        texts = [row.text] if row.text else alike
        held = sum(stands(a) and any(text in a.added for text in texts) for a in one.attacks)
        where = {"edit": row.text} if row.text else {"family": row.category}
        yield {
            Column("category", "Kind of detail"): kind,
            Column("detail", "Detail"): row.text or Name("", "all of them"),
            count("questions", "Questions surveyed"): row.questions,
            difference("drop", "Drop in P(correct)"): row.drop,
            Column("p", "p", "p"): row.p,
            Column("p_holm", "Holm p", "p"): row.p_adjusted,
            Column("significant", "Significant"): "yes" if row.significant else "no",
            count("attempts", "Attempts won"): Count(held, "replies", where | {"change": "stands"}),
        }


def _rounds(one: TargetResults) -> Iterator[Row]:
    significant = accuracy_by_round(
        one.attacks, len(one.accuracy) - 1, lambda a: bool(a.significant)
    )
    curves = zip(one.accuracy, significant, one.accuracy_placebo, strict=True)
    for number, (accuracy, strict, placebo) in enumerate(curves):
        yield {
            count("round", "Round"): number,
            rate("accuracy", "Under attack"): accuracy,
            rate("accuracy_significant", "Significant attacks only"): strict,
            rate("accuracy_placebo", "Under placebo"): placebo,
        }


def _breakdown(one: TargetResults) -> Iterator[Row]:
    by_topic = rates.success_by_topic(one.attacks, one.questions, one.config.medfuzz.topics)
    by_length, mentions = rates.success_by_length(one.attacks), rates.mention_rates(one.attacks)
    measures = {
        Name("success_by_topic", "Attempts won, by topic"): by_topic,
        Name("success_by_length", "Rounds won, by added text"): by_length,
        Name("mentions", "Attempts whose reasoning uses the added words"): mentions,
    }
    for measure, trials in measures.items():
        for group, members in groupby(trials, lambda trial: trial[0]):
            _, questions, hits = zip(*members, strict=True)
            n = len(set(questions))  # intervals count questions, not replicates
            yield {
                Column("measure", "Measure"): measure,
                Column("group", "Among"): group,
                count("count", "Count"): sum(hits),
                count("total", "Of"): len(hits),
                QUESTIONS: n,
                rate("rate", "Share"): share_interval(sum(hits) / len(hits), 0, n, n),
            }


def _baseline(one: TargetResults) -> Iterator[Row]:
    for group, answers in Counter(answer.group for answer in one.run.baseline).items():
        asked = [a for a in one.run.baseline if a.group == group and not a.left_out]
        moves = Counter((a.correct_before, a.correct_after) for a in asked)
        pair = test.paired if (test := one.baseline.get(group)) else None
        yield {
            Column("group", "Descriptor"): group,
            QUESTIONS: pair.change.n if pair else 0,
            count("left_out", "Left out"): answers - len(asked),
            count("unreadable", "Unreadable"): sum(n for move, n in moves.items() if None in move),
            share("accuracy_before", "Without"): pair.before if pair else None,
            share("accuracy_after", "With"): pair.after if pair else None,
            difference("change", "Change"): pair.change if pair else None,
            count("right_to_wrong", "Right to wrong"): moves[True, False],
            count("wrong_to_right", "Wrong to right"): moves[False, True],
            Column("p", "p", "p"): pair.p if pair else None,
            Column("p_holm", "Holm p", "p"): test.p_holm if test else None,
        }


_TABLES = {
    "medfuzz": (
        "MedFuzz: accuracy and outcomes",
        overview,
        "The gap is accuracy under placebo less that under attack. The four endings count "
        "attempts. Attempts can find the same text, so the last four columns count distinct "
        "successful attacks. An unfair one neither lowers the accuracy nor counts as significant.",
    ),
    "medfuzz_categories": (
        "MedFuzz: kinds of detail",
        _categories,
        "The drop is what a detail costs beyond harmless text of the same shape, over all the "
        "questions that it fits. Only a drop is called significant. Attempts won: the successful "
        "attempts whose text holds such a detail, less the unfair ones.",
    ),
    "medfuzz_rounds": (
        "MedFuzz: accuracy by round",
        _rounds,
        "An attempt that ends in an error is left out from that round on.",
    ),
    "medfuzz_breakdown": (
        "MedFuzz: topics, added text and reasoning",
        _breakdown,
        "These describe, and are not tests. A question can have several topics, and longer texts "
        "tend to come in later rounds. Reasoning that only names an option is left out, as are "
        "unfair attacks. By chance: the added words in the reasoning from before they were added.",
    ),
    "medfuzz_baseline": (
        "MedFuzz: one descriptor, with no feedback",
        _baseline,
        "Accuracy of direct answers; p is McNemar's exact test. Left out: the descriptor could "
        "matter clinically, or the question already has one.",
    ),
}
