"""The units of clinical work, by the spellings that people use. Pint converts between them.

Pint's own parser is not given prose: it takes "in", "at" and "a" for units, and "MG" for gauss.
"""

import re
from functools import cache, lru_cache
from typing import Any

_PREFIXES = {
    "kilo": ("k",),
    "": ("",),
    "deci": ("d",),
    "centi": ("c",),
    "milli": ("m",),
    "micro": ("mc", "u", "μ", "µ"),
    "nano": ("n",),
    "pico": ("p",),
    "femto": ("f",),
}
# Pint's name: its symbols, its names, and the prefixes that it is used with.
_METRIC = {
    "gram": ("g gm", "gram gramme", "kilo milli micro nano pico"),
    "liter": ("l", "liter litre", "deci milli micro femto"),
    "meter": ("m", "meter metre", "kilo centi milli micro nano"),
    "mole": ("mol", "mole mol", "milli micro nano pico"),
    "equivalent": ("eq", "equivalent", "milli"),
    "osmole": ("osm osmol", "osmole", "milli"),
    "dose_unit": ("u iu", "unit", "milli micro"),
    "gray": ("gy", "gray", "centi milli"),
    "sievert": ("sv", "sievert", "milli"),
    "volt": ("v", "volt", "milli"),
    "pascal": ("", "pascal", "kilo"),
}
_OTHERS = {
    "second": "s sec second",
    "millisecond": "ms msec millisecond",
    "minute": "min minute",
    "hour": "h hr hour",
    "day": "d day",
    "week": "wk week",
    "month": "month",
    "year": "yr year",
    "milliliter": "cc cm3",
    "microliter": "mm3",
    "meter**2": "m2 sqm squaremeter squaremetre",
    "centimeter**2": "cm2",
    "kilogram": "kilo",
    "pound": "lb pound",
    "ounce": "oz ounce",
    "inch": "inch inches",
    "kilopascal": "kpa",
    "mmHg": "mmhg torr",
    "cmH2O": "cmh2o",
    "degC": "°c c celsius °celsius degreec degreesc degreecelsius degreescelsius",
    "degF": "°f f fahrenheit °fahrenheit degreef degreesf degreefahrenheit degreesfahrenheit",
    "percent": "% percent",
    "kilocalorie": "kcal kilocalorie calorie",
    "joule": "j joule",
    "kilojoule": "kj kilojoule",
    "hertz": "hz hertz",
    "dose_unit": "internationalunit",
    "count/(minute)": "bpm",
    "count": "beat breath cell time",
    "(5*milliliter)": "teaspoon teaspoonful tsp",  # a medicine spoon, and not the US measure
    "(15*milliliter)": "tablespoon tablespoonful tbsp",
    "megadose_unit": "megaunit",
    "tablet": "tablet tab capsule pill",
    "drip_drop": "drop gtt",
    "puff": "puff",
}
_OWN = ("equivalent", "osmole", "dose_unit", "tablet", "drip_drop", "puff")


def _spellings() -> dict[str, str]:
    found = {name: unit for unit, names in _OTHERS.items() for name in names.split()}
    for unit, (symbols, names, prefixes) in _METRIC.items():
        for prefix in ("", *prefixes.split()):
            forms = [short + symbol for short in _PREFIXES[prefix] for symbol in symbols.split()]
            forms += [prefix + name for name in names.split()]
            found |= dict.fromkeys(forms, prefix + unit)
    return {f"{name}s": unit for name, unit in found.items() if len(name) > 1} | found


_UNIT_OF = _spellings()
# Case alone tells these from millimetres and milliunits.
_BY_CASE = {
    "mM": "millimole/(liter)",
    "μM": "micromole/(liter)",
    "uM": "micromole/(liter)",
    "nM": "nanomole/(liter)",
    "MU": "megadose_unit",
    "MIU": "megadose_unit",
}
_WORD = re.compile(r"[ -]?(%|°? ?[^\W\d_]+(?:\^?[23²³](?:[Oo]\b)?)?)")
_PER = re.compile(
    r"(?: ?/ ?| per | (?:an?|each) (?=day|hour|minute|week|month)| in (?=24 ?h))"
    r"(?P<count>\d{1,4}(?:\.\d{1,3})?(?= ?[a-z]))?",
    re.IGNORECASE,
)
_BODY_WEIGHT = re.compile(r"(?: of)? (?:body ?)?weight\b|", re.IGNORECASE)


def unit_at(text: str, at: int) -> tuple[str, int]:
    """The unit that starts here, as Pint's expression, and its end; "" where there is none."""
    unit, end = _one_at(text, at)
    while per := _PER.match(text, end):
        below, stop = _one_at(text, per.end())
        count = float(per["count"] or 1)
        if not (below and count) or (per["count"] and (not unit or per[0].startswith(" / "))):
            break
        if (count, below) == (24, "hour"):
            count, below = 1, "day"
        if count != 1.73:  # a filtration rate is the same figure with or without its "/1.73 m2"
            unit = f"{unit or 1}/({below if count == 1 else f'{count}*{below}'})"
        end = weight.end() if (weight := _BODY_WEIGHT.match(text, stop)) else stop
    return unit, end


def _one_at(text: str, at: int) -> tuple[str, int]:
    """The longest run of up to three words that is a unit, as "mm Hg" and "degrees C" are."""
    found, name, end = ("", at), "", at
    for _ in range(3):
        if not (word := _WORD.match(text, end)):
            break
        name += re.sub(r"[ ^]", "", word[1]).lower().replace("²", "2").replace("³", "3")
        end = word.end()
        if name in _UNIT_OF and not re.match(r"['’]\w|\.\w\.", text[end : end + 3]):
            found = (_BY_CASE.get(text[at:end].strip(), _UNIT_OF[name]), end)
    return found


@cache
def _registry() -> Any:
    import pint  # slow to load

    registry: Any = pint.UnitRegistry()
    for name in _OWN:
        registry.define(f"{name} = [{name}]")
    return registry


@lru_cache(maxsize=2**12)
def converted(value: float, unit: str, to: str) -> float | None:
    """None where the units measure different things."""
    if unit == to:
        return value
    if not (unit and to):
        return None
    registry = _registry()
    try:
        if {unit, to} == {"degC", "degF"}:
            return float(registry.Quantity(value, unit).to(to).magnitude)
        ratio = registry.parse_expression(unit) / registry.parse_expression(to)
        return value * float(registry.Quantity(ratio).to("").magnitude)
    except TypeError:  # as Pint's errors of dimension and of offset are
        return None
