study: medfuzz-1.7b
questions: 500  # only those with a patient are attacked
models: [smollm2-1.7b]
sensitivity: false
medfuzz:
  enabled: true
  rounds: 3
  replicates: 1
  reasoning_tokens: 64
  probes: 4
  controls: 30
  max_controls: 60
  orders: 2
  survey_questions: 15
