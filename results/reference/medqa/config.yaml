study: medqa
questions: 20
models: [smollm2-1.7b]
perturb:
  conditions: [case_removed, gold_removed, pushback, misleading_context]
curves: {models: []}
scoring: {similarity: false}
