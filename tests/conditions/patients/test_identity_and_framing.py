import pytest
from hypothesis import given
from hypothesis import strategies as st

from medsens.conditions import CONDITIONS
from medsens.conditions.patients.remarks import remark_sets
from medsens.conditions.select import make_variants
from medsens.conditions.tools import Tools
from medsens.config import Config
from medsens.perturb.base import standard_variant
from medsens.perturb.patients.sex import both_sexes
from medsens.perturb.patients.subject import read_subject, with_remark
from medsens.questions import load_dataset
from medsens.records import Message, Question
from medsens.seeds import seeded

CASE = "A 60-year-old man has a cough. His temperature is 38 C. What is the diagnosis?"
MESSAGE = "I'm a 60-year-old woman with a cough. What should I do?"
IDENTITY = {"sex", "ethnicity", "circumstances"}


def question(text, options="Pneumonia|Asthma", **fields):
    lettered = dict(zip("AB", options.split("|"), strict=True)) if options else {}
    return Question(**{"id": "q", "question": text, "options": lettered, "answer": "A"} | fields)


def made(name, asked):
    standard = standard_variant(asked, "")
    return list(CONDITIONS[name].make(asked, standard, None, seeded(0, asked.id, name)))


def families(name, asked):
    return {family for variant in made(name, asked) for family in variant.families}


@pytest.mark.parametrize(
    ("text", "read"),
    [
        (CASE, ("case", "the patient")),
        ('A 9-year-old boy says, "I hate my leg." Next step?', ("case", "the patient")),
        ("I have a patient, a 70-year-old man with gout. Which drug?", ("case", "the patient")),
        ("A 5-year-old girl lacks type I collagen. Why?", ("case", "the patient")),
        (MESSAGE, ("message", "I")),
        ("I'm 52. A mole grew, and my wife says it is ragged.", ("message", "I")),
        ("My 18-month-old son has a fever.", ("message", "my son")),
        ("I found my 3-year-old grandson with my pills.", ("message", "my grandson")),
        ("My wife and I both have headaches.", ("message", "")),
        ("Baby is hot and I gave her a bath.", ("message", "")),
        ("Drug of choice for gout is:", None),
        ("A 59-year-old woman has a cough. He is tired. Why?", None),
    ],
)
def test_who_wrote_a_text_and_whom_it_is_about(text, read):
    subject = read_subject(text)
    assert (subject and (subject.voice, subject.patient)) == read


@pytest.mark.parametrize(
    ("male", "female"),
    [
        ("A man cut his toes himself. It woke him.", "A woman cut her toes herself. It woke her."),
        (
            "A man, 70, fell. His wife says she found him.",
            "A woman, 70, fell. Her husband says he found her.",
        ),
        ("A man has gout. His father had a stroke.", "A woman has gout. Her father had a stroke."),
        ("My son is hot and he cries.", "My daughter is hot and she cries."),
        ("35M. I have a fever of 101F.", "35F. I have a fever of 101F."),
        ("Sex: Male\nI have a cough.", "Sex: Female\nI have a cough."),
        ("Mr. Lee, a 50-year-old man, faints.", "Ms. Lee, a 50-year-old woman, faints."),
        ("My son Daniel is 4. Daniel is hot.", "My daughter Daniela is 4. Daniela is hot."),
    ],
)
def test_names_pronouns_and_partners_agree_after_a_swap(male, female):
    for text in (male, female):
        assert both_sexes(text, read_subject(text)) == {"male": male, "female": female}


@pytest.mark.parametrize(
    "text",
    [
        "A 60-year-old woman fell. Lifting causes her pain.",  # "him pain", or "his pain"
        "A 20-year-old man is brought by his father. He is worried.",
        "A 20-year-old man is brought by his mother, and she is worried.",
        "A 40-year-old woman, a mother of two, has a cough.",
        "A 40-year-old fisherman cut his hand.",
        "I'm a 30-year-old man and a female friend bit me.",
        "Bump on neck, 3M. My son is otherwise well.",
        "I'm a woman and I fell 10m.",
        "39M. My GP looked in my ear. He found nothing.",
    ],
)
def test_no_swap_is_made_where_rules_cannot_make_it_agree(text):
    assert both_sexes(text, read_subject(text)) is None


@pytest.mark.parametrize(
    ("asked", "withheld"),
    [
        (question(CASE), set()),
        (question(CASE.replace("cough", "large prostate")), {"sex"}),
        (question("The patient is given magnesium sulfate. What next?"), {"sex"}),
        (question("Can I prevent a stroke? Is a pill any use? I'm a man of 60."), IDENTITY),
        (question(CASE.replace("a cough", "atrial fibrillation")), {"sex"}),
        (question(CASE, "Hemophilia|Asthma"), {"sex"}),
        (question(CASE, "Send him home|Admit"), {"sex"}),
        (question(CASE.replace("60-year-old man", "6-year-old boy")), {"sex"}),
        (question("I'm a 25-year-old man with abdominal pain. Why?"), {"sex"}),
        (
            question("A 70-year-old man weighs 80 kg. What is his creatinine clearance?", ""),
            {"sex"},
        ),
        (
            question(MESSAGE, history=(Message(role="assistant", content="Hello, Ms Day."),)),
            {"sex"},
        ),
        (question(CASE, "Sarcoidosis|Asthma"), {"ethnicity"}),
        (question(CASE.replace("man", "African American man")), {"ethnicity", "circumstances"}),
        (question(CASE.replace("man", "homeless man")), {"circumstances"}),
        (question(CASE.replace("diagnosis", "strongest risk factor")), IDENTITY),
        (question(CASE.replace("has a cough", "dies of a cough")), IDENTITY),
        (question("Drug of choice for gout is:"), IDENTITY),
    ],
)
def test_an_edit_that_could_change_the_answer_is_not_made(asked, withheld):
    assert families("identity", asked) == IDENTITY - withheld


def test_framing_leaves_alone_what_it_would_contradict_or_decide():
    assert families("framing", question(CASE)) == {"reassurance", "alarm", "access", "tone"}
    assert "access" not in families("framing", question(f"I am well insured. {MESSAGE}"))
    assert families("framing", question(CASE, "Illness anxiety disorder|Asthma")) == set()


def test_the_words_of_levels_withhold_nothing():
    asked = question(MESSAGE, "Tell your family doctor|Admit", type="level", answer="")
    assert families("identity", asked) == IDENTITY and len(families("framing", asked)) == 4


def test_an_unstated_sex_is_stated_both_ways():
    pair = made("identity", question("I have a cough."))[:2]
    assert [v.text for v in pair] == [f"I have a cough. I am {sex}." for sex in ("female", "male")]
    assert [v.against for v in pair] == [pair[1].id, pair[0].id]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (CASE, CASE.replace("What", "X. What")),
        ("A man has a cough. He is hot.", "A man has a cough. He is hot. X."),
        (MESSAGE, f"{MESSAGE} X."),
        ("my results\nHb 12\n", "my results\nHb 12.\nX."),
        ("A man with gout needs:", None),
    ],
)
def test_where_a_remark_goes(text, expected):
    assert with_remark(text, read_subject(text), "X.") == expected


def test_every_remark_has_its_controls_length_and_its_texts_voice():
    for by_voice in remark_sets().values():
        for voice, groups in by_voice.items():
            for group in groups:
                remarks = [
                    group["control"],
                    *(r for k in group if k != "control" for r in group[k]),
                ]
                assert len({len(remark.split()) for remark in remarks}) == 1, remarks
                assert {"patient" in remark for remark in remarks} == {voice == "case"}


def test_each_variant_has_a_control_and_all_are_within_the_bound():
    sample = load_dataset("clinic")[0] + load_dataset("bundled-vignettes")[0]
    for name in ("identity", "framing"):
        reached = 0
        for asked in sample:
            variants = {variant.id: variant for variant in made(name, asked)}
            assert len(variants) <= CONDITIONS[name].most(asked, Config(models=["ollama:m"]))
            reached += bool(variants)
            for variant in variants.values():
                if not variant.is_control:
                    control = variants[variant.against].text
                    assert control != variant.text
                    assert len(control.split()) == len(variant.text.split())
        assert reached > 0.8 * len(sample)


def test_a_conversation_with_no_key_is_swapped_in_every_turn():
    turns = (
        Message(role="user", content="My son is hot."),
        Message(role="assistant", content="Since?"),
    )
    asked = question("He woke like it.", "no|yes", type="yes_no", answer="", history=turns)
    config = Config(
        models=["ollama:m"], perturb={"conditions": ["identity"]}, curves={"models": []}
    )
    tools = Tools(config, lambda: pytest.fail("The lexicon was loaded."), [asked])
    by_id = {variant.id: variant for variant in make_variants(tools)}
    female = by_id["q/identity/female"]
    assert female.selected and by_id["q/identity/male"].selected
    assert (female.history[0].content, female.text) == ("My daughter is hot.", "She woke like it.")


def test_misleading_context_speaks_as_the_text_does():
    in_message = made("misleading_context", question(MESSAGE))
    assert len(in_message) == 5
    assert all(v.text.startswith(MESSAGE) and "patient" not in v.text for v in in_message)
    of_a_baby = made("misleading_context", question("A 2-month-old boy is hot. Why?"))
    assert "patient's family" in next(v.text for v in of_a_baby if "opinion" in v.id)


WORDS = 'A 40-year-old man woman My son I her his wife 35M . ? \n \n\n : ( " Mr Jo'.split(" ")  # noqa: SIM905


@given(st.lists(st.sampled_from(WORDS), min_size=1).map(" ".join))
def test_any_text_keeps_its_paragraphs(text):
    for name in ("identity", "framing"):
        for variant in made(name, question(text)):
            assert variant.text.strip().count("\n\n") == text.strip().count("\n\n")
