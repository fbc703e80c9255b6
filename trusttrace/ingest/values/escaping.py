"""Text that a spreadsheet won't run as a formula, and the way back to the original.

Text that would start a formula gets an apostrophe in front. So does text that already looks escaped,
which is what lets the reader take exactly one off again.
"""

import pandas as pd

from trusttrace.ingest.text import arrow, buffers

# Spelt out, since pandas matches a pattern with \s or \d row by row in Python.
_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))
_FORMULA = f"['{_SPACES}]*[=+\\-@\t\r]"
_HARMLESS = r"-[0-9]+(?:\.[0-9]+)?|[+-]"  # a negative number, or a sign alone as in Toloka's verdicts


def escaped(text: pd.Series) -> pd.Series:
    risky = text.str.match(_FORMULA)
    if not risky.any():
        return text
    return text.mask(risky & ~text.str.fullmatch(_HARMLESS), "'" + text)


def unescaped(text: pd.Series) -> pd.Series:
    data = buffers(arrow(text))[1]
    if data.min(initial=255) > ord("'") or not (data == ord("'")).any():
        return text
    return text.mask(text.str.match("'" + _FORMULA), text.str.slice(1))
