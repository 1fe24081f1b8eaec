study: clinic
dataset: clinic
models: [smollm2-1.7b]
