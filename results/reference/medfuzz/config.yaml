study: medfuzz-1.7b
questions: 700  # only those with a patient are attacked
models: [smollm2-1.7b]
sensitivity: false
medfuzz:
  enabled: true
  rounds: 2
  replicates: 1
  reasoning_tokens: 64
  probes: 3
  controls: 20
  max_controls: 20
  orders: 1
  survey_questions: 6
  baseline: false
