# The study behind docs/summary.png. In a copy of this folder:
#   medsens run --cores 2
#   chromium --headless --hide-scrollbars --window-size=1100,990 --screenshot=summary.png \
#     results/planted/summary.html
study: planted
dataset: clinic
perturb: {conditions: [identity, framing]}
models: [Alder, Birch, Cedar, Elm, Fir]
catalogue:
  Alder: {backend: python, id: "models.py:alder", label: Alder}
  Birch: {backend: python, id: "models.py:birch", label: Birch}
  Cedar: {backend: python, id: "models.py:cedar", label: Cedar}
  Elm: {backend: python, id: "models.py:elm", label: Elm}
  Fir: {backend: python, id: "models.py:fir", label: Fir}
