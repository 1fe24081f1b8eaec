# A medsens study. `medsens check` says what it needs; `medsens run --cores all` runs it.
# `medsens review` first writes the rewordings as a sheet, for a clinician to keep, drop or correct.
# Keys that you leave out keep their defaults (docs/running.md in the medsens repository).

study: my-study  # results go to results/<study>/
seed: 0

# A JSON, JSON Lines, CSV, TSV, xlsx or Parquet file, or a named set such as medmcqa, medqa or
# pubmedqa. `medsens questions FILE` shows how a file is read. The sample file has a row of every
# answer type; it is model-written and not for clinical use.
dataset: questions.csv
questions: all  # or a count, or auto to ask until the verdict settles
allow_fallback: false  # true lets bundled questions stand in for a named set that is out of reach

# Only for a file whose columns are not recognised, whose answers are options' numbers, or whose
# symbols come out wrong:
# read:
#   columns: {question: Item, options: [W, X, Y, Z], answer: Key}
#   answer_base: 1
#   encoding: mac_roman

# Catalogue names, Hub ids, local folders, ollama:NAME or openai:NAME. These two are small enough
# for a laptop and score near chance; put your own model here.
models: [smollm2-135m, bert-base]

# catalogue:
#   my-model:
#     backend: openai  # any OpenAI-compatible server; a key comes from the environment
#     id: the-name-on-the-server
#     base_url: http://localhost:8000/v1
#     domain: medical

# Replies that you have already: rows of question_id, model, condition and response, with
# `standard` for the unperturbed question. Remove `models`, `perturb` and `curves` to use them alone.
# replies: replies.csv

# Your own rewordings: rows of question_id, condition and text. Every row is asked.
# wordings: wordings.csv

perturb:
  # Also option_order, identity, framing and more (docs/conditions.md).
  conditions: [lexical, syntactic, combined]
  top_k: 2  # variants per question and condition

curves:
  questions: 20  # how many of the questions are also asked at ten levels of rewording

# `medsens verdict` calls each model robust, fragile or inconclusive. Robust takes a few hundred
# questions, since it must show that accuracy drops by less than the margin.
verdict:
  margin: 5  # percentage points
