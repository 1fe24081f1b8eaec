import random

import pytest

from medsens import sentences

# A bar stands where a sentence ends.
CUT = [
    "He has a cough.| It began on Monday.| What is the cause?",
    "is it bad?| should i come in!| Thanks",
    "Dr. Rao gave 0.5 mg. daily, e.g. With food.| E. coli grew.",
    "Her temperature is 38 °C.| Pulse is 90/min.| 3 days ago she fell.",
    "It is 39 C.| Aspirin is given.",
    "She lacks vitamin D.| Calcium is low.",
    "He lacks protein C.| She does not.",
    "The answer is B. Pneumonia is likely.",
    "A. The liver|\nB. The spleen|\n\n12. Which one?",
    "Results:|\n  Sodium 130|\n  potassium 4",
    'He said "stop."| Then he left (at once.)| Why?',
    'She asks "is it bad?" and waits.',
    "A man has a cough.|He smokes.",
    "See no. 3 first.| No.| Go home.",
    "**Call now.**| Do not wait.",
]


@pytest.mark.parametrize("cut", CUT)
def test_where_sentences_end(cut):
    assert sentences.split(cut.replace("|", "")) == [part.strip() for part in cut.split("|")]


def test_a_wrapped_line_continues_its_sentence():
    text = "He has a\nhistory of\nCrohn disease.\nSodium 130\nPotassium 4"
    assert sentences.split(text, wrapped=True) == [
        "He has a\nhistory of\nCrohn disease.",
        "Sodium 130",
        "Potassium 4",
    ]


def test_the_sentence_around_a_position():
    text = " One is here.  Two is here."
    assert sentences.around(text, 3) == sentences.around(text, 14) == (1, 13)
    assert sentences.around(text, 15) == sentences.around(text, len(text)) == (15, 27)
    start, end = sentences.around("word " * 10_000, 25_000)
    assert start < 25_000 < end <= start + 2 * sentences.REACH


def test_no_character_but_space_is_lost():
    rng = random.Random(0)
    parts = ["He", "is", "B", "Dr", "3", ".", ".", "?", " ", " ", " ", "\n", '"', ")", "\u00a0"]
    for _ in range(2000):
        text = "".join(rng.choices(parts, k=rng.randrange(14)))
        found = sentences.split(text, wrapped=rng.random() < 0.5)
        assert all(part and part == part.strip() for part in found)
        assert "".join("".join(found).split()) == "".join(text.split())
