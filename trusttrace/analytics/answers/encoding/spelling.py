"""Answers as people type them: which spellings are one label, and which are numbers."""

import numpy as np
import pandas as pd

from trusttrace.numerals import CURRENCY, read_numbers, undecorated

# Squares of anything larger would overflow.
LARGEST_NUMBER = 1e100
# Full-width letters, as East Asian keyboards type them. NFKC would also make x² the same as x2.
_NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)}


def tidied(spellings: pd.Series) -> pd.Series:
    """Without the spaces and the pair of quotes around them."""
    return spellings.str.strip().str.replace(r'^"([^"]*)"$', r"\1", regex=True).str.strip()


def numbers_in(spellings: pd.Series) -> np.ndarray:
    """The number that each spelling is, or NaN.

    `2,5` is 2.5. `1,250` is 1250, unless decimal commas outnumber decimal points among the spellings.
    """
    numbers = read_numbers(spellings, ".")
    if np.isnan(numbers).any() or spellings.str.contains(",", regex=False).any():
        text = _without_units(spellings)
        by_point, by_comma = read_numbers(text, "."), read_numbers(text, ",")
        has_point, has_comma = (text.str.contains(mark, regex=False).to_numpy(bool) for mark in ".,")
        only_by_comma = np.isnan(by_point) & ~np.isnan(by_comma)
        commas_are_decimal = only_by_comma.sum() > (has_point & ~has_comma & ~np.isnan(by_point)).sum()
        numbers = np.where(
            only_by_comma | (commas_are_decimal & has_comma & ~np.isnan(by_comma)), by_comma, by_point
        )
    return np.where(np.abs(numbers) <= LARGEST_NUMBER, numbers + 0.0, np.nan)  # adding 0 turns -0 into 0


def _without_units(spellings: pd.Series) -> pd.Series:
    """`$1 200`, `45%`, `(3.5)` and `3.5-` as bare numbers. Sums in mixed currencies stay as they are."""
    priced = spellings.str.contains(CURRENCY) & spellings.str.contains("[0-9]")
    text = undecorated(spellings).str.replace(r" ?%$", "", regex=True)
    if spellings[priced].str.extract(f"({CURRENCY})", expand=False).nunique() > 1:
        text = text.mask(priced, spellings)
    if text.str.match(r"-[0-9.]").any():  # with minus signs about, brackets mean something else
        return text
    return text.str.replace(r"^\(([0-9.,]+)\)$", r"-\1", regex=True).str.replace(
        r"^([0-9.,]+)-$", r"-\1", regex=True
    )


def meanings(spellings: pd.Series, numbers: np.ndarray) -> np.ndarray:
    """By spelling: a code shared by `Yes` and `yes`, and by `1` and `1.0`. Numbers come first, in order."""
    # `007` is a code, `1,2` may be two choices, `$5` is not `5%`, and a long id would lose digits.
    by_value = ~np.isnan(numbers) & ~spellings.str.contains(
        rf"^0[0-9]|[,( %]|{CURRENCY}|-$|^[0-9]{{16,}}$"
    ).to_numpy(bool)
    codes = np.empty(len(spellings), np.int64)
    values, codes[by_value] = np.unique(numbers[by_value], return_inverse=True)
    words = (
        spellings[~by_value]
        .str.normalize("NFC")
        .str.translate(_NARROW)
        .str.casefold()
        .str.replace(r"\s+", " ", regex=True)
    )
    codes[~by_value] = len(values) + pd.factorize(words, sort=True)[0]
    return codes
