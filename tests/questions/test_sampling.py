from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medsens.config.questions import SampleSettings
from medsens.errors import MedsensError
from medsens.questions import sample_questions
from medsens.records import Question


def pool(**sizes):
    options = {"A": "w", "B": "x"}
    return [
        Question(id=key, question=f"Is it {key}?", options=options, answer="A", subject=name)
        for name, size in sizes.items()
        for key in (f"{name}{at}" for at in range(size))
    ]


QUESTIONS = pool(Anatomy=30, Social_Medicine=15, ENT=5)


@given(st.integers(1, 50), st.integers(0, 99), st.booleans())
def test_a_larger_sample_keeps_the_smaller_whatever_the_file_order(count, seed, stratify):
    settings = SampleSettings(stratify=stratify)
    everything = sample_questions(QUESTIONS, "all", seed, settings)
    assert sorted(q.id for q in everything) == sorted(q.id for q in QUESTIONS)
    assert sample_questions(QUESTIONS[::-1], count, seed, settings) == everything[:count]


def test_the_seed_decides_and_every_question_can_be_drawn():
    drawn = Counter(q.id for seed in range(200) for q in sample_questions(QUESTIONS, 10, seed))
    assert len(drawn) == 50 and min(drawn.values()) > 20 and max(drawn.values()) < 60


@given(st.lists(st.integers(1, 25), min_size=1, max_size=6))
def test_every_stratified_sample_gives_each_subject_its_share(counts):
    sizes = dict(zip("uvwxyz", counts, strict=False))
    taken = Counter()
    sample = sample_questions(pool(**sizes), "all", 1, SampleSettings(stratify=True))
    for count, question in enumerate(sample, 1):
        taken[question.subject] += 1
        assert all(abs(taken[name] - count * sizes[name] / sum(counts)) < 1 for name in sizes)


def test_subjects_match_in_any_case():
    sample = sample_questions(
        QUESTIONS, "all", 1, SampleSettings(subjects=["ent", "social medicine"])
    )
    assert Counter(q.subject for q in sample) == {"ENT": 5, "Social_Medicine": 15}


@pytest.mark.parametrize(
    ("questions", "count", "settings", "message"),
    [
        (QUESTIONS, 51, {}, "51 questions were asked for, but the set has 50.*questions=all"),
        (QUESTIONS, 6, {"subjects": "ENT"}, "has 5 in ENT"),
        (QUESTIONS, 1, {"subjects": "Anatomie"}, "subject 'Anatomie'.*Anatomy"),
        (pool(**{"": 3}), 1, {"stratify": True}, "have no subjects"),
    ],
)
def test_refusals(questions, count, settings, message):
    with pytest.raises(MedsensError, match=message):
        sample_questions(questions, count, 1, SampleSettings(**settings))


@pytest.mark.parametrize("stratify", [False, True])
def test_a_repeated_question_is_drawn_once(stratify):
    changes = {"subject": "Other", "options": {"A": "X", "B": "w"}, "answer": "B"}
    copies = [
        q.model_copy(update=changes | {"id": f"{q.id}-2", "question": q.question.upper()})
        for q in QUESTIONS[:10]
    ]
    settings = SampleSettings(stratify=stratify)
    for count in ("all", 55):
        drawn = sample_questions(QUESTIONS + copies, count, 0, settings)
        assert sorted(q.id.removesuffix("-2") for q in drawn) == sorted(q.id for q in QUESTIONS)
    assert sample_questions(QUESTIONS + copies, 20, 0, settings) == drawn[:20]


def test_one_stem_with_other_options_or_another_passage_is_another_question():
    (q,) = pool(ENT=1)
    changes = [{"id": "2", "options": {"A": "w", "B": "y"}}, {"id": "3", "context": "A study."}]
    assert len(sample_questions([q, *(q.model_copy(update=x) for x in changes)], "all", 0)) == 3


def test_any_column_can_choose_the_questions():
    marked = [q.model_copy(update={"extra": {"Ward No": n % 5}}) for n, q in enumerate(QUESTIONS)]
    drawn = sample_questions(marked, "all", 0, SampleSettings(where={"ward_no": [0, 1]}))
    assert Counter(q.extra["Ward No"] for q in drawn) == {0: 10, 1: 10}
    for where, message in [({"ward": 1}, "no column 'ward'"), ({"ward no": 7}, "ward no '7'")]:
        with pytest.raises(MedsensError, match=message):
            sample_questions(marked, "all", 0, SampleSettings(where=where))


@pytest.mark.parametrize("values", [("A+", "A-"), ("<5", ">5"), ("-1", "1"), ("65+", "65")])
def test_values_that_differ_in_a_sign_are_kept_apart(values):
    marked = [q.model_copy(update={"extra": {"x": values[n % 2]}}) for n, q in enumerate(QUESTIONS)]
    for value in values:
        drawn = sample_questions(marked, "all", 0, SampleSettings(where={"x": value.lower()}))
        assert {q.extra["x"] for q in drawn} == {value}
