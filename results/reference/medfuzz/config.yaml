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
  max_controls: 40
  orders: 2
  survey_questions: 8
  baseline: false
