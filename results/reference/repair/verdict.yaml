---
# SmolLM2-1.7B-Instruct: 390 calls, cached ones included.
# Points that removing a word adds, on a batch of 12 questions: correct +8.3.
# repair.budget ran out with 11 substitutes untried.
# Kept correct -> right: from 41.7% to 50.0% on the batch, which flatters it.
# Held out, under rewording (30 questions): from 30.0% to 32.2%, +2.2 points (95% interval -10.8 to 16.4; p-value 1.000).
# Held out, as written (30 questions): from 33.3% to 33.3%, +0.0 points (95% interval -11.6 to 11.6; p-value 1.000).
# The gain is not shown to be real: it did not hold on questions that the search never saw. Keep your instruction. The search's choice was:
# instruction: 'Choose the right option. Return the results in JSON format with the keys: "answer" and "explanation".'
