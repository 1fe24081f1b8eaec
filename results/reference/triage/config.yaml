study: triage
dataset: questions.csv
questions: all
wordings: wordings.csv
replies: replies.csv
