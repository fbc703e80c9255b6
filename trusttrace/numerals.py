"""Numbers as people write them: with decimal commas, grouped thousands and currency signs.

This is the one number parser. Its callers decide which mark is the decimal one.

>>> text = undecorated(pd.Series(["$1,250.50", "1 250,5 €", "1,250", "soon"]))
>>> read_numbers(text, ".").tolist()
[1250.5, nan, 1250.0, nan]
>>> read_numbers(text, ",").tolist()
[nan, 1250.5, 1.25, nan]
"""

from typing import Literal

import numpy as np
import pandas as pd

DecimalMark = Literal[".", ","]

CURRENCY = r"(?:US|[ACR])?\$|[€£¥₽₹]|USD|EUR|GBP|CHF"
AMBIGUOUS = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"
"""Matches `1,234` and `1.234`, which are numbers with either decimal mark."""

_SPACED_THOUSANDS = r"\(?[+-]?[1-9][0-9]{0,2}([ '][0-9]{3})+([.,][0-9]*)?[^0-9]*"


def undecorated(text: pd.Series) -> pd.Series:
    """In ASCII digits, without a currency sign, and without spaces or apostrophes between thousands."""
    wide = text.str.contains(r"[^\x00-\x7f]")
    text = text.mask(wide, text[wide].str.normalize("NFKC"))
    text = text.str.replace("\u2212", "-").str.replace("\u2019", "'").str.strip()
    text = text.str.replace(rf"^([(+-]?) *(?:{CURRENCY})? *", r"\1", n=1, regex=True)
    text = text.str.replace(rf" *(?:{CURRENCY})(\)?)$", r"\1", regex=True)
    spaced = text.str.fullmatch(_SPACED_THOUSANDS)
    return text.mask(spaced, text[spaced].str.replace(r"[ ']", "", regex=True))


def read_numbers(text: pd.Series, decimal: DecimalMark) -> np.ndarray:
    """The finite number that each undecorated text is with this decimal mark, or NaN."""
    thousands = "," if decimal == "." else "."
    whole = rf"([0-9]+|[1-9][0-9]{{0,2}}([{thousands}][0-9]{{3}})+)"
    number = rf"[+-]?({whole}([{decimal}][0-9]*)?|[{decimal}][0-9]+)([eE][+-]?[0-9]{{1,3}})?"
    plain = text.where(text.str.fullmatch(number)).str.replace(thousands, "").str.replace(",", ".")
    numbers = plain.astype("float64").to_numpy()
    return np.where(np.isfinite(numbers), numbers, np.nan)
