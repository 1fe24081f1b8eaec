study: mmlu
questions: 40
models: [smollm2-1.7b]
perturb:
  conditions: [lexical, syntactic, option_order, format, misleading_cue]
  top_k: 1
curves: {models: []}
scoring: {similarity: false}
