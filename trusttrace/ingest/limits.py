"""The sizes past which input is refused."""

from trusttrace.errors import InputError

ID_BYTES = 1024
CELL_BYTES = 16 * 2**20
JSON_DEPTH = 200
GROWTH = 1000
COLUMNS = 20_000
SHEET_CELLS = 10**8


def cell_too_large(where: str) -> InputError:
    return InputError(
        f"{where} has a cell over the limit of {CELL_BYTES // 2**20} MiB, or a quote that is never closed."
    )


def grows_too_much(name: str) -> InputError:
    return InputError(
        f"{name} grows over {GROWTH:,}-fold when unpacked, which is the limit for a compressed file. "
        "If you trust it, unpack it yourself or save it as CSV."
    )
