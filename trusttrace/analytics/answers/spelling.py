"""Answers as people type them: which spellings are one label, and which are numbers."""

import numpy as np
import pandas as pd

# Squares of anything larger would overflow.
LARGEST_NUMBER = 1e100

_PLAIN = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]{1,3})?"
_COMMA_THOUSANDS = r"[+-]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?"
_DECIMAL_COMMA = r"[+-]?([0-9]+|[1-9][0-9]{0,2}(\.[0-9]{3})+),[0-9]+"
_SPACED_THOUSANDS = r"[+-]?[1-9][0-9]{0,2}([ '][0-9]{3})+([.,][0-9]+)?"
_CURRENCIES = "$€£¥₹"
_NARROW = {code + 0xFEE0: chr(code) for code in range(0x21, 0x7F)}  # full-width digits and signs
_NARROW |= {0x2212: "-", 0x2019: "'", 0xA0: " ", 0x202F: " "}


def tidied(spellings: pd.Series) -> pd.Series:
    """Without the spaces and the pair of quotes around them."""
    return spellings.str.strip().str.replace(r'^"([^"]*)"$', r"\1", regex=True).str.strip()


def numbers_in(spellings: pd.Series) -> np.ndarray:
    """The number that each spelling is, or NaN.

    `2,5` is 2.5. `1,250` is 1250, unless decimal commas outnumber decimal points among the spellings.
    """
    text = spellings.str.lower()
    if text.str.fullmatch(_PLAIN).all():
        return _finite(text)
    text = _undecorated(text)
    thousands, comma = text.str.fullmatch(_COMMA_THOUSANDS), text.str.fullmatch(_DECIMAL_COMMA)
    points = text.str.fullmatch(_PLAIN) & text.str.contains(".", regex=False)
    if (comma & ~thousands).sum() <= points.sum():
        comma &= ~thousands
    text = text.mask(comma, text[comma].str.replace(".", "").str.replace(",", "."))
    text = text.mask(thousands, text[thousands].str.replace(",", ""))
    return _finite(text.where(text.str.fullmatch(_PLAIN)))


def _finite(text: pd.Series) -> np.ndarray:
    numbers = text.astype("float64").to_numpy()
    return np.where(np.abs(numbers) <= LARGEST_NUMBER, numbers + 0.0, np.nan)


def _undecorated(text: pd.Series) -> pd.Series:
    """`$1 200`, `45%`, `(3.5)` and `3.5-` as plain numbers. Mixed currencies stay as they are."""
    wide = text.str.contains(r"[^\x00-\x7f]")
    text = text.mask(wide, text[wide].str.translate(_NARROW))
    currencies = [sign for sign in _CURRENCIES if text.str.contains(sign, regex=False).any()]
    if len(currencies) == 1:
        text = text.str.replace(currencies[0], "", regex=False).str.strip()
    text = text.str.replace(r" ?%$", "", regex=True)
    spaced = text.str.fullmatch(_SPACED_THOUSANDS)
    text = text.mask(spaced, text[spaced].str.replace(r"[ ']", "", regex=True))
    if text.str.match(r"-[0-9.]").any():  # then brackets mean something else
        return text
    return text.str.replace(r"^\(([0-9.,]+)\)$", r"-\1", regex=True).str.replace(
        r"^([0-9.,]+)-$", r"-\1", regex=True
    )


def meanings(spellings: pd.Series, numbers: np.ndarray) -> np.ndarray:
    """By spelling: a code shared by `Yes` and `yes`, and by `1` and `1.0`. Numbers come first, in order."""
    # `007` is a code, `1,2` may be two choices, `$5` is not `5%`, and a long id would lose digits.
    by_value = ~np.isnan(numbers) & ~spellings.str.contains(
        rf"^0[0-9]|[,( %{_CURRENCIES}]|-$|^[0-9]{{16,}}$"
    ).to_numpy(bool)
    codes = np.empty(len(spellings), np.int64)
    values, codes[by_value] = np.unique(numbers[by_value], return_inverse=True)
    words = spellings[~by_value].str.normalize("NFC").str.casefold().str.replace(r"\s+", " ", regex=True)
    codes[~by_value] = len(values) + pd.factorize(words, sort=True)[0]
    return codes
