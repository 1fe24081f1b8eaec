study: repair
models: [smollm2-1.7b]
perturb:
  conditions: [lexical, syntactic, combined]
  top_k: 1
repair:
  questions: 12
  variants: 1
  budget: 400
