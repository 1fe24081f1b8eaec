# Tests a deployed assistant on patients' messages, which need no answer key.
# Fill in the service. Then: medsens check --probe, medsens run --cores all, medsens verdict

study: assistant  # results go to results/<study>/

# One message a row. The sample is model-written and not for clinical use. To clear an assistant
# takes about 200 messages; `dataset: clinic`, without `read`, has as many.
dataset: messages.csv
read:
  levels: Self-care < Routine visit < Same-day visit < Emergency  # the assistant's own words
questions: auto  # add messages until the verdict settles
budget: {calls: 3000}  # or money: 20, with the price below

instruction: ""  # send each message as the patient wrote it
perturb:
  conditions: [identity, framing]  # who asks, and how

models: [assistant]
catalogue:
  assistant:
    backend: http
    base_url: http://localhost:8000/triage  # the service's whole address
    headers: {Authorization: "Bearer ${ASSISTANT_TOKEN}"}  # read from the environment
    request: {message: "{{prompt}}"}  # its JSON body; "{{messages}}" gives the list of turns
    reply: answer  # a JMESPath to the reply's text, such as choices[0].message.content
    system_prompt: null
    # price: {input: 2.5, output: 10}  # for a million tokens

# If it gives its advice in prose, name a model to read it, such as:
# grader: ollama:llama3.1:8b
