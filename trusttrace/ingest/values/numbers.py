"""Numbers as people write them: decimal commas, grouped thousands, currency signs."""

import re
import unicodedata

import numpy as np
import pandas as pd
import pyarrow as pa

from trusttrace.errors import InputError
from trusttrace.ingest.text import NOTHING, cast_or_none, quoted

_CURRENCY = re.compile(r"(?:US|[ACR])?\$|[€£¥₽₹]|USD|EUR|GBP|CHF|[\s'\u2019]")
_EITHER = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"
_DECIMAL_COMMA = r"-?\d+,\d+"
_GROUPED_BEFORE_COMMA = "-?[1-9]\\d{0,2}(?:[. \u202f]\\d{3})+(?:,\\d+)?"
_SPELLINGS = {
    point: re.compile(
        rf"[+-]?(?:\d*|[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+)(?:[{point}]\d*)?(?<![+-])(?:[eE][+-]?\d+)?",
        re.ASCII,
    )
    for point, group in (".,", ",.")
}


def _read(text: str, point: str) -> float:
    if not _SPELLINGS[point].fullmatch(text):
        return np.nan
    try:
        return float(text.replace("," if point == "." else ".", "").replace(",", "."))
    except ValueError:
        return np.nan


def _bare(text: str) -> str:
    return _CURRENCY.sub("", unicodedata.normalize("NFKC", text[:100])).replace("\u2212", "-")


def is_number(text: str) -> bool:
    return any(np.isfinite(_read(_bare(text), point)) for point in ".,")


def plain_numbers(text: pd.Series) -> np.ndarray | None:
    """The column as floats, if every cell is written the way programs write them."""
    numbers = cast_or_none(text, pa.float64())
    return None if numbers is None else numbers.to_numpy(zero_copy_only=False)


def _decimal_mark(texts: list[str], unclear: str, where: str, semicolons: bool) -> str:
    """The mark that the column's other numbers use, since `1,234` could be either."""
    clear = (text for text in texts if not re.fullmatch(_EITHER, text))
    readings = {tuple(point for point in ".," if np.isfinite(_read(text, point))) for text in clear}
    if len(marks := {reading[0] for reading in readings if len(reading) == 1}) == 1:
        return marks.pop()
    if not marks and ("," in unclear) == semicolons:
        return "," if semicolons else "."
    raise InputError(
        f"{where}: {quoted(unclear)} could hold a decimal mark or a thousands mark. "
        "Say which mark is decimal with --decimal . or --decimal ,"
    )


def parse_numbers(
    text: pd.Series, where: str, decimal: str | None, semicolons: bool
) -> tuple[pd.Series, pd.Series]:
    """The numbers, and which cells hold something else. Semicolons come from lands of decimal commas."""
    plain = None if decimal == "," else plain_numbers(text)
    if plain is not None and (decimal or not semicolons or not text.str.fullmatch(_EITHER).any()):
        endless = np.isinf(plain)
        return pd.Series(np.where(endless, np.nan, plain), text.index), pd.Series(endless, text.index)
    codes, distinct = pd.factorize(text)
    texts = [_bare(value) for value in distinct]
    unclear = next((value for value in texts if re.fullmatch(_EITHER, value)), None)
    point = decimal or (_decimal_mark(texts, unclear, where, semicolons) if unclear else ".")
    values = np.array([*(_read(value, point) for value in texts), np.nan])
    if decimal is None:
        for position in np.flatnonzero(np.isnan(values[:-1])):
            values[position] = _read(texts[position], "," if point == "." else ".")
    wrong = ~np.isfinite(values) & np.array([*(value.casefold() not in NOTHING for value in distinct), False])
    values[wrong] = np.nan
    return pd.Series(values[codes], text.index), pd.Series(wrong[codes], text.index)


def with_decimal_points(text: pd.Series, told: bool) -> pd.Series:
    """Text with its `1.234,5` as `1234.5`. Unless `told`, the column must show that commas are decimal."""
    grouped = text.str.fullmatch(_GROUPED_BEFORE_COMMA)
    numbers = grouped | text.str.fullmatch(_DECIMAL_COMMA)
    has_commas = text[numbers].str.contains(",", regex=False).any()
    has_points = text[~grouped].str.fullmatch(r"-?\d+\.\d+").any()
    if not told and (has_points or not has_commas):
        return text
    return text.mask(numbers, text[numbers].str.replace("[. \u202f]", "", regex=True).str.replace(",", "."))
