# The default study. Other config files are merged over this one; docs/running.md says how.

study: default  # results go to results/<study>/
seed: 0
dataset: medmcqa  # a named set or a file
allow_fallback: true  # use the bundled, model-written questions if the Hub cannot supply it
questions: 100  # a count, or "all", or "auto" to ask until the verdict settles
models: [smollm2-1.7b, bert-base]

perturb:
  # Shuffled options are here because they changed over a third of SmolLM2-1.7B's answers on MMLU.
  conditions: [lexical, syntactic, combined, option_order]
  candidates: 8  # N per question and condition
  top_k: 2

curves:
  questions: 20
  skip: [flan-t5-base, bert-base]

catalogue:
  smollm2-1.7b:
    id: HuggingFaceTB/SmolLM2-1.7B-Instruct
    domain: general
    examples: 1
    max_new_tokens: 96
  smollm3-3b:
    id: HuggingFaceTB/SmolLM3-3B
    domain: general
    template_args: {enable_thinking: false}  # with true, give it thousands of tokens
    max_new_tokens: 160
  smollm2-360m:
    id: HuggingFaceTB/SmolLM2-360M-Instruct
    domain: general
    examples: 1
    max_new_tokens: 64
  smollm2-135m:
    id: HuggingFaceTB/SmolLM2-135M-Instruct
    domain: general
    examples: 1
    max_new_tokens: 64
  # A job starts these two servers itself, on its own node.
  vllm-llama3.1-8b:
    backend: openai
    id: meta-llama/Llama-3.1-8B-Instruct
    domain: general
    serve: >-
      vllm serve meta-llama/Llama-3.1-8B-Instruct --host 127.0.0.1 --port {{port}}
      --max-model-len 8192 --generation-config vllm
    concurrency: 64
    resources: {gpu: 1, mem_mb: 48000, runtime: 120}
  ollama-llama3.1-8b:
    backend: ollama
    id: "llama3.1:8b"
    domain: general
    serve: ollama serve
    resources: {gpu: 1, mem_mb: 16000}
  flan-t5-base:
    id: google/flan-t5-base
    domain: general
    max_new_tokens: 64
  bert-base:
    id: google-bert/bert-base-uncased
    domain: general
