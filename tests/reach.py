"""Prints how many stems each rewording reaches in a study, and how far it moves them."""

import argparse
import json
from pathlib import Path
from statistics import median

from medsens.conditions.coverage import word_edit_distance
from medsens.conditions.select import make_variants
from medsens.conditions.tools import Tools
from medsens.config import Config
from medsens.lexicon import load_lexicon
from medsens.records import Question

CONDITIONS = (
    *("lexical", "syntactic", "combined", "drug_name", "drug_name_options"),
    *("shorthand", "longhand", "finding_order"),
)
FAMILIES = (("medical_synonym",), ("medical_synonym", "wording"))


def read_stems(path, last):
    for number, line in enumerate(Path(path).read_text("utf-8").splitlines()[-last:]):
        row = json.loads(line)
        texts = row["options"].values() if isinstance(row["options"], dict) else row["options"]
        options = dict(zip("ABCDE", texts, strict=False))
        yield Question(id=str(number), question=row["question"], options=options, answer="A")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", help="JSON Lines with `question` and `options`")
    parser.add_argument("last", type=int, help="how many rows to take from its end")
    arguments = parser.parse_args()
    sample = list(read_stems(arguments.file, arguments.last))
    config = Config(models=("a/b",), perturb={"conditions": CONDITIONS}, curves={"models": []})
    tools = Tools(config, lambda: load_lexicon(config.lexicon), sample)
    accepted = [v for v in make_variants(tools) if v.accepted]
    stems = {question.id: question.question for question in sample}

    def show(label, variants):
        asked = [v for v in variants if v.selected]
        has, is_asked = (
            len({v.question_id for v in own}) / len(sample) for own in (variants, asked)
        )
        moved = [word_edit_distance(stems[v.question_id], v.text) for v in asked] or [0]
        print(f"{label}: accepted {has:.1%}, asked {is_asked:.1%}, distance {median(moved):.1%}")

    for condition in CONDITIONS:
        show(condition, [v for v in accepted if v.condition == condition])
    for families in FAMILIES:
        own = [v for v in accepted if v.condition == "lexical" and set(v.families) & set(families)]
        show(" or ".join(families), own)


if __name__ == "__main__":
    main()
