"""The names of scales, currencies and units, and the exact conversions between them."""

import re
from fractions import Fraction

SCALES = {
    name: 10**power
    for power, names in {
        2: "hundred",
        3: "thousand k",
        5: "lakh",
        6: "million mn mln m",
        7: "crore",
        9: "billion bn bln b",
        12: "trillion tn trn",
    }.items()
    for name in names.split()
} | {"dozen": 12}

_CURRENCIES = {
    "$": "$,US$,USD,dollar,US dollar,U.S. dollar",
    "€": "€,EUR,euro",
    "£": "£,GBP,pound sterling,pounds sterling",
    "¥": "¥,JPY,yen",
    "₹": "₹,INR,rupee",
    "CAD": "CAD,C$,CA$,Canadian dollar",
    "AUD": "AUD,A$,AU$,Australian dollar",
    "CHF": "CHF,Swiss franc",
    "CNY": "CNY,RMB,yuan",
}
# By dimension, each unit's names and its size. Units without an exact conversion have a dimension each.
_MEASURES: dict[str, dict[str, int | str]] = {
    "share": {"%,percent,per cent,pct": 1},
    "points": {"percentage point,percent point,pp": 100, "basis point,bp": 1},
    "time": {
        "millisecond,ms": "0.001",
        "second,sec": 1,
        "minute,min": 60,
        "hour,hr,h": 3600,
        "day,calendar day": 86400,
        "week,wk": 604800,
    },
    "working time": {"business day,working day,banking day,trading day": 1},
    "calendar": {"month,calendar month": 1, "year,yr,calendar year": 12, "decade": 120},
    "mass": {
        "µg,μg,mcg,microgram": "0.000001",
        "mg,milligram": "0.001",
        "g,gram": 1,
        "kg,kilogram,kilo": 1000,
        "tonne,metric ton": 10**6,
        "lb": "453.59237",
        "oz,ounce": "28.349523125",
    },
    "length": {
        "nm,nanometre,nanometer": "0.000000001",
        "mm,millimetre,millimeter": "0.001",
        "cm,centimetre,centimeter": "0.01",
        "m,metre,meter": 1,
        "km,kilometre,kilometer": 1000,
        "inch,inches": "0.0254",
        "ft,foot,feet": "0.3048",
        "yard,yd": "0.9144",
        "mile,mi": "1609.344",
    },
    "area": {
        "square metre,square meter,sq m,m²,m2": 1,
        "square kilometre,square kilometer,sq km,km²,km2": 10**6,
        "hectare,ha": 10**4,
        "square foot,square feet,sq ft": "0.09290304",
        "square mile,sq mi": "2589988.110336",
        "acre": "4046.8564224",
    },
    "volume": {"ml,millilitre,milliliter": 1, "litre,liter,l": 1000},
    "gallons": {"gallon": 1},
    "speed": {"km/h,kph,kilometres per hour,kilometers per hour": 1, "mph,miles per hour": "1.609344"},
    "power": {"W,watt": 1, "kW,kilowatt": 10**3, "MW,megawatt": 10**6, "GW,gigawatt": 10**9},
    "energy": {"kWh,kilowatt hour": 1, "MWh,megawatt hour": 10**3, "GWh,gigawatt hour": 10**6},
    "frequency": {"Hz,hertz": 1, "kHz,kilohertz": 10**3, "MHz,megahertz": 10**6, "GHz,gigahertz": 10**9},
    "data": {"kB,kilobyte": 1, "MB,megabyte": 10**3, "GB,gigabyte": 10**6, "TB,terabyte": 10**9},
    "bandwidth": {"kbps": 1, "Mbps": 10**3, "Gbps": 10**6},
    "voltage": {"V,volt": 1, "kV,kilovolt": 1000},
    "celsius": {"°C,° C,degrees C,degree Celsius,degrees Celsius,degrees centigrade": 1},
    "fahrenheit": {"°F,° F,degrees F,degree Fahrenheit,degrees Fahrenheit": 1},
    "cents": {"cent": 1},
    **{symbol: {names: 1} for symbol, names in _CURRENCIES.items()},
}

_UNITS = {
    name.casefold(): names.split(",")[0] for units in _MEASURES.values() for names in units for name in names.split(",")
}
_SIZES = {
    names.split(",")[0]: (dimension, Fraction(size))
    for dimension, units in _MEASURES.items()
    for names, size in units.items()
}


_NO_PLURAL = {"ha", "h", "g", "m", "l", "v", "w", "mi", "pp"}
_SPELLINGS = [*_UNITS, *(name + "s" for name in _UNITS if name not in _NO_PLURAL)]


def _either(names: list[str]) -> str:
    return "|".join(re.escape(name).replace(r"\ ", r"[\s-]") for name in sorted(names, key=len, reverse=True))


# Patterns for what stands before a number and after it.
CURRENCY = "(?:[$€£¥₹]|\\b(?-i:{}))".format(
    _either([name for names in _CURRENCIES.values() for name in names.split(",") if name.isupper()])
)
UNIT = rf"(?:%|(?:{_either(_SPELLINGS)})(?!\w|(?<=[$€£¥₹])[\s(]?\d))"


def unit_named(name: str) -> str:
    """The one spelling of a unit: "kg" for "kilograms". Empty for a name that is not known."""
    name = re.sub(r"[\s-]", " ", name.casefold())
    return _UNITS.get(name) or _UNITS.get(name.removesuffix("s"), "")


def is_money(unit: str) -> bool:
    return unit in _CURRENCIES


def converted(value: Fraction, unit: str, wanted: str) -> Fraction | None:
    """The value in the wanted unit, or None where the two measure different things."""
    if unit == wanted:
        return value
    if not unit or not wanted or _SIZES[unit][0] != _SIZES[wanted][0]:
        return None
    return value * _SIZES[unit][1] / _SIZES[wanted][1]
