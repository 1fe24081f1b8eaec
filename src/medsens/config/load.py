"""Reads config files, and turns a validation failure into a message for the user."""

from collections.abc import Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from medsens.config.home import workflow_folder
from medsens.config.study import Config
from medsens.config.supplied import wording_defaults
from medsens.errors import MedsensError, suggest
from medsens.files.text import read_text

NO_DATASET = "(none)"
# The defaults of a study of replies made elsewhere: all of the file, and no download.
WITH_REPLIES = {
    "dataset": NO_DATASET,
    "allow_fallback": False,
    "questions": "all",
    "models": [],
    "perturb": {"conditions": []},
    "curves": {"models": []},
    "scoring": {"similarity": False},
}
# Those of a study of patients' messages, which the rules for exam questions barely move.
WITH_MESSAGES = {
    "questions": "auto",
    "perturb": {"conditions": ["identity", "framing"]},
    "curves": {"models": []},
    "scoring": {"similarity": False},
}


class _StrictLoader(yaml.SafeLoader):
    """Refuses a key that is given twice, where YAML would silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"the key '{key.value}' is given twice; keep one"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def read_config_file(path: str | Path) -> dict[str, Any]:
    text = read_text(Path(path)).replace("\N{NO-BREAK SPACE}", " ")
    try:
        data = yaml.load(text, _StrictLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else "?"
        hint = " Indent with spaces, not tabs." if "\\t" in str(error.problem) else ""
        hint += ' Put "{{prompt}}" in quotes.' if "unhashable" in str(error.problem) else ""
        raise MedsensError(f"{path}, line {line}: {error.problem}.{hint}") from None
    except yaml.YAMLError as error:
        raise MedsensError(f"{path} is not YAML: {error}") from None
    if data is not None and not isinstance(data, dict):
        raise MedsensError(f"{path} must hold `key: value` lines, with a space after each colon.")
    return data or {}


def read_overrides(pairs: Sequence[str]) -> dict[str, Any]:
    """The values of `--config KEY=VALUE ...`, left as strings for the config model to convert."""
    overrides = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise MedsensError(f"--config takes KEY=VALUE, not '{pair}'.")
        try:
            nested = value.startswith(("[", "{"))
            overrides[key] = yaml.load(value, yaml.BaseLoader) if nested else value
        except yaml.YAMLError:
            raise MedsensError(f"--config {key}: '{value}' has an unclosed bracket.") from None
    return overrides


def load_config(
    files: Sequence[str | Path] = (), overrides: Mapping[str, Any] | None = None
) -> Config:
    """The default config with `files`, then `overrides`, merged over it as Snakemake does."""
    defaults = read_config_file(workflow_folder() / "config" / "config.yaml")
    given: dict[str, Any] = reduce(_merge, [*map(read_config_file, files), overrides or {}], {})
    read = given.get("read")
    if given.get("instruction") == "" or (isinstance(read, Mapping) and read.get("levels")):
        defaults = _merge(defaults, WITH_MESSAGES)
    defaults = _merge(defaults, wording_defaults(given))
    if given.get("replies"):
        defaults = _merge(defaults, WITH_REPLIES)
    return parse_config(_merge(defaults, given))


def parse_config(data: Mapping[str, Any]) -> Config:
    try:
        return Config.model_validate(dict(data))
    except ValidationError as error:
        faults = "".join(f"\n  - {_describe(fault)}" for fault in error.errors())
        raise MedsensError(f"The config is not valid:{faults}") from None


def _merge(base: Mapping[str, Any], update: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in update.items():
        both_mappings = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = _merge(merged[key], value) if both_mappings else value
    return merged


def _describe(fault: ErrorDetails) -> str:
    place = ".".join(part for part in fault["loc"] if isinstance(part, str))
    message = fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "literal_error":
        choices = fault["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        message = f"{fault['input']!r} is not allowed. {suggest(str(fault['input']), choices)}"
    elif fault["type"] == "tuple_type":
        message = f"must be a list, such as [{fault['input'] or ''}]"
    elif fault["type"] == "model_type":
        message = "must hold indented `key: value` lines"
    elif isinstance(fault["input"], int | float):  # text could be a key that was pasted in
        message += f"; got {fault['input']!r}"
    return f"{place}: {message}" if place else message
