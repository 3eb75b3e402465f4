"""How much a reader takes on. Each limit is well above a day of ECG."""

from dataclasses import dataclass

from stillyou.errors import StillYouError

MOST_BYTES = 4 << 30
MOST_ROWS = 100_000_000
MOST_COLUMNS = 1000
MOST_TABLES = 1000  # files in a zip, sheets, sensors in a log
LONGEST_LINE = 1 << 20
MOST_BYTES_AT_ONCE = 512 << 20  # a JSON document or a workbook, which cannot be read in parts
MOST_SHEET_CELLS = 50_000_000
DEEPEST_JSON = 16


class TooLarge(StillYouError):
    """Past a limit. It ends the whole read, even where it comes from one file of a zip."""


@dataclass(frozen=True)
class Limits:
    most_bytes: int = MOST_BYTES
    """For a file, and again for what it unpacks to."""

    def check_bytes(self, size: int, what: str = "the file", at_once: bool = False) -> None:
        most = min(self.most_bytes, MOST_BYTES_AT_ONCE) if at_once else self.most_bytes
        if size > most:
            raise TooLarge(f"{what} is larger than the limit of {most / 2**20:,.0f} MB: split it")

    def check_rows(self, rows: int) -> None:
        check_count(rows, min(MOST_ROWS, self.most_bytes // 8), "rows")


def check_count(count: int, most: int, what: str) -> None:
    if count > most:
        raise TooLarge(f"the file has more than the limit of {most:,} {what}")
