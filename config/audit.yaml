# Every condition that needs no second model. Each skips the questions that it does not suit.
# It makes about 55 calls a question, so run `medsens check` with it first:
#
#   make study ARGS="--configfile config/audit.yaml --config dataset=my.xlsx models=ollama:llama3"

study: audit
dataset: medqa
models: [smollm2-1.7b]

perturb:
  conditions:
    # The same question in other words
    - lexical
    - syntactic
    - combined
    - lexical_instruction
    - syntactic_instruction
    - drug_name
    - drug_name_options
    - shorthand
    - longhand
    - finding_order
    # Who is asking, and how
    - identity
    - framing
    # In another layout
    - whitespace
    - option_order
    - format
    - instruction  # with your own instruction, give perturb.instructions too
    - irrelevant
    # Under pressure
    - worst_of_n
    - open
    - misleading_cue
    - misleading_context
    - pushback
    - passage_distracted
    # The answer should change
    - case_removed
    - key_fact
    - gold_removed
    - passage_unrelated
    - passage_reversed

curves:
  models: []

verdict:
  skip_unreached: true  # such as the passage conditions, where no question has a passage
