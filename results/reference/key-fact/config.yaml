study: key-fact
questions: all
models: [smollm2-1.7b]
perturb:
  conditions: [key_fact]
repeat: false
curves: {models: []}
scoring: {similarity: false}
