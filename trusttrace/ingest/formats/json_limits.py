"""The limits on JSON, checked on its bytes before a parser spends stack and memory on them."""

from typing import BinaryIO

import numpy as np

from trusttrace.errors import InputError
from trusttrace.ingest import limits

_CHUNK = 2**20
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_DEPTH_STEP = np.zeros(256, np.int8)
_DEPTH_STEP[list(b"[{")], _DEPTH_STEP[list(b"]}")] = 1, -1
_LONGEST_ESCAPE = len("\\u0000")


def check_json(content: BinaryIO, name: str) -> None:
    """Refuse deep nesting and endless strings. Brackets within strings don't count."""
    depth, in_string, since_quote, open_escape = 0, False, 0, b""
    while chunk := content.read(_CHUNK):
        plain = (open_escape + chunk).replace(b"\\\\", b"").replace(b'\\"', b"")
        open_escape = b"\\" if plain.endswith(b"\\") else b""
        fewest_letters = len(plain) - (_LONGEST_ESCAPE - 1) * plain.count(b"\\")
        since_quote = 0 if b'"' in plain else since_quote + fewest_letters
        if in_string and since_quote > limits.CELL_BYTES:
            raise limits.cell_too_large(name)
        if len(marks := np.frombuffer(plain.translate(None, _NOT_STRUCTURE), np.uint8)):
            inside = np.logical_xor.accumulate(marks == ord('"')) ^ in_string
            depths = depth + np.cumsum(_DEPTH_STEP[marks] * ~inside)
            if depths.max() > limits.JSON_DEPTH:
                raise InputError(f"{name} is JSON nested over {limits.JSON_DEPTH} deep, which is the limit.")
            depth, in_string = depths[-1], inside[-1]
