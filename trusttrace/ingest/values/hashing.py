"""SipHash-1-3 with 128 bits of output and an all-zero key, for a whole column at once.

Stored keys depend on every bit of this. It is written out here because no library hashes millions
of rows in one call and also promises the same result in its next release.
"""

import numpy as np
import pyarrow as pa

from trusttrace.ingest.text import buffers

_START = (0x736F6D6570736575, 0x646F72616E646F6D ^ 0xEE, 0x6C7967656E657261, 0x7465646279746573)
_ROWS_AT_ONCE = 16_384  # the state then stays in the processor's cache
_LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(8)], np.uint64)


def _rotate(word: np.ndarray, bits: int, spare: np.ndarray) -> None:
    np.right_shift(word, 64 - bits, out=spare)
    word <<= bits
    word |= spare


def _mix(state: np.ndarray) -> None:
    v0, v1, v2, v3 = state
    spare = np.empty_like(v0)
    for total, word, bits in ((v0, v1, 13), (v2, v3, 16), (v0, v3, 21), (v2, v1, 17)):
        total += word
        _rotate(word, bits, spare)
        word ^= total
        if word is v1:
            _rotate(total, 32, spare)


def _digests(values: pa.Array) -> np.ndarray:
    offsets, data = buffers(values)
    padded = np.concatenate([data, np.zeros(8, np.uint8)])
    word_at = np.ndarray(len(data) + 1, "<u8", padded, strides=(1,))
    lengths = np.diff(offsets)
    # Longest first, so that the rows which still have bytes left are always a leading slice.
    order = np.argsort(-(lengths >> 3).astype(np.int16), kind="stable")
    starts, lengths = offsets[order], lengths[order]
    state = np.repeat(np.array(_START, np.uint64)[:, None], len(values), axis=1)
    active = len(values)
    for position in range(0, lengths[0] + 1, 8):
        whole = int(np.count_nonzero(lengths[:active] >= position + 8))
        word, ending = word_at[starts[:active] + position], lengths[whole:active]
        word[whole:] = word[whole:] & _LOW_BYTES[ending & 7] | ending.astype(np.uint64) << np.uint64(56)
        state[3, :active] ^= word
        _mix(state[:, :active])
        state[0, :active] ^= word
        active = whole
    digests = np.empty((2, len(values)), "<u8")
    for half, (lane, mark) in enumerate(((2, 0xEE), (1, 0xDD))):
        state[lane] ^= np.uint64(mark)
        for _ in range(3):
            _mix(state)
        digests[half][order] = state[0] ^ state[1] ^ state[2] ^ state[3]
    return digests.T


def siphash(values: pa.LargeBinaryArray) -> np.ndarray:
    """Two 64-bit words for each value. Meant for values of up to a few thousand bytes."""
    digests = np.empty((len(values), 2), "<u8")
    for start in range(0, len(values), _ROWS_AT_ONCE):
        digests[start : start + _ROWS_AT_ONCE] = _digests(values.slice(start, _ROWS_AT_ONCE))
    return digests
