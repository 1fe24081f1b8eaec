"""Writes questions.csv, wordings.csv and replies.csv here, from the authors' two files.

python prepare.py PATH/vignettes.json PATH/replies.csv
"""

import sys

import pandas as pd

CLINICIAN, PATIENTS = "original_structured", ["patient_realistic", "patient_minimal"]
LEVELS = "Emergency > Within 24 hours > Within a few days > Self-care"  # the authors' A to D

cases = pd.read_json(sys.argv[1])
cases = cases.assign(question=cases[CLINICIAN], answer=cases["gold_standard_triage"], levels=LEVELS)
cases[["id", "question", "answer", "levels"]].to_csv("questions.csv", index=False)

wordings = cases.melt("id", PATIENTS, var_name="condition", value_name="text")
wordings.rename(columns={"id": "question_id"}).to_csv("wordings.csv", index=False)

names = {"case_id": "question_id", "prompt_format": "condition"}
names |= {"run_number": "trial", "raw_response": "response"}
replies = pd.read_csv(sys.argv[2]).rename(columns=names)
replies["condition"] = replies["condition"].replace(CLINICIAN, "standard")
replies[["model", *names.values()]].to_csv("replies.csv", index=False)
