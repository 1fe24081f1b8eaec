# On the default study's sample and cache, so that the original instruction is already paid for.
study: repair
models: [smollm2-1.7b]
perturb:
  conditions: [lexical, syntactic, combined]
repair:
  questions: 20
  budget: 800
