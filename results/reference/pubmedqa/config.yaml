study: pubmedqa
questions: 30
models: [smollm2-1.7b]
perturb:
  conditions: [passage_unrelated, passage_reversed, passage_distracted]
curves: {models: []}
scoring: {similarity: false}
