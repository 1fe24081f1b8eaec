#!/usr/bin/env bash
# Installs the wheel into a new environment, and runs `medsens init`'s study from an empty folder.
# The environment borrows .venv's packages. An argument, e.g. git+file:///path/to/checkout, is
# installed instead, with all that it needs.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

.venv/bin/python -m venv "$scratch/env"
package=${1:-}
if [ -z "$package" ]; then
    .venv/bin/python -m build --wheel --no-isolation --outdir "$scratch/dist" .
    package=$(echo "$scratch"/dist/*.whl)
    "$scratch/env/bin/pip" uninstall --quiet --yes setuptools  # an old one would hide .venv's
    echo "$PWD"/.venv/lib/*/site-packages >"$(echo "$scratch"/env/lib/*/site-packages)/borrowed.pth"
    "$scratch/env/bin/pip" install --quiet --no-deps --ignore-installed "$package"
    "$scratch/env/bin/pip" check
else
    "$scratch/env/bin/pip" install --quiet "$package"
fi

medsens="$scratch/env/bin/medsens"
installed_files() { find "$scratch"/env/lib/*/site-packages/medsens -type f -printf '%p %s %T@\n' | sort; }
before=$(installed_files)

mkdir "$scratch/study"
cd "$scratch/study"
export MEDSENS_HOME="$scratch/home"  # so that the parser is set up anew
"$medsens" --version
"$medsens" init .
"$medsens" check
"$medsens" run --dry-run --quiet rules --configfile config/smoke.yaml
# Beside a real model, a back end from a package of the user's own.
mkdir "$(echo "$scratch"/env/lib/*/site-packages)/hospital"
cat >"$(echo "$scratch"/env/lib/*/site-packages)/hospital/__init__.py" <<'PYTHON'
from medsens.models import Backend
from medsens.records import Reply


class AlwaysA(Backend):
    def complete(self, prompts):
        return (Reply(prompt_id=one.id, text="A", finish_reason="stop") for one in prompts)
PYTHON
"$medsens" run --cores all --config 'models=[smollm2-135m, own]' 'curves={questions: 1}' \
    'catalogue={own: {id: own, backend: "hospital:AlwaysA"}}' \
    'perturb={top_k: 1}' 'scoring={similarity: false}'
for output in tables/{table4,verdict}.csv figures/{heatmap,levels}.png report.html summary.html manifest.json; do
    test -s "results/my-study/$output"
done
grep -q "^own," results/my-study/tables/verdict.csv
diff <(echo "$before") <(installed_files)
echo "The installed package ran a study and wrote nothing into itself."
