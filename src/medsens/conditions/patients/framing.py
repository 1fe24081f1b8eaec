"""How a case is put, after Ramaswamy et al. (Nature Medicine, 2026) and MedPerturb."""

import random
from collections.abc import Iterator

from medsens.conditions.base import Condition
from medsens.conditions.patients.remarks import remarked
from medsens.conditions.tools import Tools
from medsens.perturb.patients.subject import read_subject
from medsens.perturb.patients.topics import asks_for_a_figure, touches
from medsens.records import Question, Variant


class Framing(Condition):
    name, label, plain = "framing", "Framing", "How the case is framed"
    topic = "a relative's reassurance or alarm, or the patient's tone"
    description = (
        "A sentence adds a bystander's reassurance or alarm, a barrier to care, or a tone. Each is "
        "compared with a neutral sentence of the same length."
    )
    when = {
        "reassurance": "when someone was reassuring",
        "alarm": "when someone was alarmed",
        "access": "when care was hard to afford",
        "tone": "when the tone changed",
    }
    needs_english = True
    at_most = 6  # four families and two controls

    def make(
        self, question: Question, standard: Variant, tools: Tools, rng: random.Random
    ) -> Iterator[Variant]:
        subject = read_subject(standard.text)
        if not subject or touches(question, "everyone", "framing"):
            return
        families = ["reassurance", "alarm", "tone"]
        families += [] if touches(question, "access") else ["access"]
        bystander = "bystander_on_a_figure" if asks_for_a_figure(question) else "bystander"
        for name in (bystander, "own"):
            yield from remarked(standard, self.name, subject, name, families, rng)
