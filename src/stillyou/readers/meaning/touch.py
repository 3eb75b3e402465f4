"""Which columns are a finger's position, in what unit, and where each stroke begins and ends."""

from __future__ import annotations

import re
from collections.abc import Callable

import numpy as np
import polars as pl

from stillyou.errors import StillYouError
from stillyou.readers.cells import Numbers, identities
from stillyou.readers.meaning.candidate import Candidate, axes_in, signal_columns
from stillyou.readers.names import MM_PER, Sensor, sensor_of, words_of
from stillyou.readers.options import Options
from stillyou.readers.table import Column, Table
from stillyou.recording import LARGEST_VALUE, Kind

LARGEST_SCREEN_MM = 350
LARGEST_PHONE_MM = 170  # whole numbers beyond it are likelier to be pixels
LONGEST_REST_S = 0.15  # where nothing else tells strokes apart, a longer pause starts a new one
DOWN, UP, MOVE, CANCEL = range(4)  # Android's codes

_ACTIONS = {
    r"hover|mouse|over|enter|leave|out|capture|click|scroll": None,
    r"cancel": CANCEL,
    r"down|start|beg[ia]n|press": DOWN,
    r"up($|[^d])|end|releas|lift": UP,
    r"mov|drag|stationary|update|held|hold": MOVE,
}
_ROLES = {
    "stroke": r"^(stroke|swipe|gesture|trace|strich|trazo)s? ?(id|no|nr|num|number|index|idx)?$",
    "pointer": r"(pointer|finger|touch) ?id$|identifier$|^(pointer|finger)$",
    "pressure": r"press[ui]|force|druck|presi",
    "area": r"area|size$|major$|radius( ?x)?$|^width$|fläche",
}
_NOT_A_POSITION = re.compile(r"tilt|movement|radius|delta|vel|dpi|precision|res|scroll|^v$")


def candidates(tables: list[Table]) -> list[Candidate]:
    return [candidate for table in tables for candidate in _candidates(table)]


def _candidates(table: Table) -> list[Candidate]:
    others = helpers_in(table)
    has_strokes = "stroke" in others or "action" in others
    numeric = [it for it in table.columns if it.is_numeric]
    in_space = [columns[0] for _, columns in axes_in(numeric, "xyz")]
    found = []
    for stem, (x, y) in axes_in(numeric, "xy"):
        if sensor_of(stem) != Sensor.UNKNOWN and "location" not in stem:
            continue
        if _NOT_A_POSITION.search(stem) or (x in in_space and not has_strokes):
            continue
        if stem == "d" and "action" not in others:  # Flutter calls a position dx and dy
            continue
        on_screen = x.name.unit in ("px", *MM_PER) or re.search("touch|client|screen|finger", stem)
        sure = bool(has_strokes or on_screen or "pressure" in others)
        # A page moves under the finger as it scrolls; the window and the screen do not.
        order = ("mm", "client", "", "screen", "raw", "page")
        stems = ["mm"] if x.name.unit == "mm" else stem.split()[-1:] or [""]
        place = (
            order.index(stems[0])
            if stems[0] in order
            else len(order) + ("offset" in stem or stem == "d")
        )
        rank = (sure, "changed" in words_of(table.title), -place)
        found.append(Candidate(Kind.TOUCH, table, {"x": x, "y": y, **others}, sure, rank))
    return found or _by_values(table, others)


def _by_values(table: Table, others: dict[str, Column]) -> list[Candidate]:
    """Whatever the names: a column that tells when strokes begin, and two that leap then."""
    free = [it for it in signal_columns(table) if it not in others.values()]
    xy = [it for it in free if it.cells.n_unique() > 16][:2]
    if len(xy) < 2 or any(it.name.is_known for it in xy):
        return []
    leaps = np.hypot(*(np.diff(it.sample) for it in xy))
    marks = [
        ("action", it, (_stripped(it.cells) == down).fill_null(False).to_numpy()[1:])
        for it in table.columns
        for down in list(_codes_by_order(it.cells) or ())[:1]
    ] + [
        ("stroke", it, np.abs(np.diff(it.sample)) > 0)
        for it in table.columns
        if it.is_monotonic and not it.name.is_time
    ]
    for role, mark, begins in marks:
        if 2 < begins.sum() < len(begins) / 3 and np.median(leaps[begins]) > 3 * np.median(leaps):
            columns = {"x": xy[0], "y": xy[1], **others, role: mark}
            notes = ["No names tell the position, so x and y were taken in the file's order."]
            return [Candidate(Kind.TOUCH, table, columns, True, notes=notes)]
    return []


def helpers_in(table: Table) -> dict[str, Column]:
    """The columns, beside the position, that a log of touches may have."""
    found = {}
    for role, sign in _ROLES.items():
        fitting = [it for it in table.columns if re.search(sign, it.words) and it.cells.count()]
        if role in ("pressure", "area"):
            fitting = [it for it in fitting if it.is_numeric and it.name.unit != "other"]
        elif role == "stroke":  # `gesture` may also hold a label, such as "left"
            fitting = [
                it for it in fitting if it.is_numeric or " " in it.words or "stroke" in it.words
            ]
        if fitting:
            found[role] = fitting[0]
    for column in table.columns:
        coded = re.search(r"action|^(touch )?event( type)?$|^(phase|type|state)$", column.words)
        worded = column.cells.dtype == pl.String and not column.is_numeric
        if (coded or worded) and (actions := _action_reader(column, may_learn=bool(coded))):
            downs = (actions(column.cells) == DOWN).sum()
            if "stroke" in found and downs > 2 * found["stroke"].cells.rle_id().n_unique():
                del found["stroke"]  # it is the kind of gesture, or the task
            return found | {"action": column}
    return found


def _action_reader(column: Column, may_learn: bool = True) -> Callable[..., pl.Series] | None:
    """By Android's codes or by words or, where those make no sense, by the order of the codes."""
    actions = _actions(column.cells).drop_nulls()
    after_down, after_up = (actions.filter(actions.shift(1) == it) for it in (DOWN, UP))
    # Unlike a label, such as "walking down", a down does not last. Nor does an up.
    brief = 2 * (after_down == DOWN).sum() < len(after_down)
    lifts = 2 * (after_up == DOWN).sum() >= len(after_up)
    learned = _codes_by_order(column.cells) if may_learn and not (brief and lifts) else None
    if learned:
        return lambda cells: _stripped(cells).replace_strict(learned, default=None).cast(pl.Float64)
    return _actions if brief else None


def _codes_by_order(cells: pl.Series) -> dict[str, int] | None:
    """The commonest code is a move. A down comes before moves, and an up before a down."""
    codes = _stripped(cells).drop_nulls()
    if not 3 <= codes.n_unique() <= 8:
        return None
    move = codes.mode().min()
    ends = [codes.filter((codes != move) & (codes.shift(by) == move)) for by in (-1, 1)]
    down, up = (it.mode().min() for it in ends)
    if down is None or up in (None, down):
        return None
    after_up = codes.filter(codes.shift(1) == up)
    if len(after_up) < 2 or (after_up == down).sum() < 0.8 * len(after_up):
        return None
    return {str(down): DOWN, str(up): UP, str(move): MOVE}


def _stripped(cells: pl.Series) -> pl.Series:
    return cells.cast(pl.String).str.strip_chars()


def _actions(cells: pl.Series) -> pl.Series:
    """Android's codes, from the codes or from words; NaN for what is not a touch."""
    codes = Numbers()(cells)
    if codes.count() * 2 > cells.count():
        # The high byte says which finger; 5 and 6 are a second finger's down and up.
        masked = codes.cast(pl.Int32, strict=False) % 256
        known = {DOWN: DOWN, UP: UP, MOVE: MOVE, CANCEL: CANCEL, 5: DOWN, 6: UP}
        return masked.replace_strict(known, default=None, return_dtype=pl.Float64)
    word = pl.first().cast(pl.String).str.to_lowercase()
    choices = (
        pl.when(word.str.contains(sign)).then(pl.lit(-1.0 if code is None else float(code)))
        for sign, code in _ACTIONS.items()
    )
    return cells.to_frame().select(pl.coalesce(choices).replace(-1.0, None)).to_series()


def columns_to_load(candidate: Candidate) -> dict[str, Column]:
    """By role, with words turned into numbers."""
    columns = {role: it for role, it in candidate.columns.items() if role != "t"}
    for role in {"stroke", "pointer"} & set(columns):
        columns[role] = columns[role].read_as(identities)
    if action := columns.get("action"):
        columns["action"] = action.read_as(_action_reader(action) or _actions)
    for it in candidate.table.columns:
        if re.fullmatch(r"pointer ?type", it.words):
            columns["mouse"] = it.read_as(lambda cells: (cells.cast(str) == "mouse").cast(float))
        elif re.fullmatch(r"(pointer|finger|touch) ?count", it.words):
            columns["fingers"] = it
    return columns


def points(t: np.ndarray, loaded: dict[str, np.ndarray], notes: list[str]) -> pl.DataFrame:
    """The plain layout's columns, in the file's unit, for the rows where one finger is down."""
    absent = dict.fromkeys(("pressure", "area"), np.full(len(t), np.nan))
    rows = pl.DataFrame({"t": t} | absent | loaded)
    rows = rows.select(pl.when(pl.all().abs() <= LARGEST_VALUE).then(pl.all()))
    if "mouse" in loaded:
        rows = rows.filter(pl.col("mouse").ne_missing(1))
    finger = pl.col("pointer").fill_null(0) if "pointer" in loaded else pl.col("t") * 0
    action = pl.col("action")
    if "stroke" in loaded:
        rows = rows.drop_nulls("stroke")
    elif "action" in loaded:
        rows = rows.drop_nulls("action")
        before = action.shift(1, fill_value=UP).over(finger)
        lifted = before.is_in([float(UP), float(CANCEL)])
        # Moves after an up are a stroke whose down was lost or, if no up follows, hovering.
        begins = (action == DOWN) | (lifted & (pl.col("t").diff().over(finger).ne_missing(0)))
        rows = rows.with_columns(stroke=pl.when(begins).then(begins.cum_sum()))
        rows = rows.with_columns(pl.col("stroke").forward_fill().over(finger))
        rows = rows.filter((action != MOVE).any().over("stroke"))
    else:
        notes.append(
            f"Nothing marks the strokes, so a pause of {LONGEST_REST_S} s starts a new one."
        )
        begins = (pl.col("t").diff() > LONGEST_REST_S) | (finger.diff() != 0)
        rows = rows.with_columns(stroke=begins.fill_null(True).cum_sum())
    if "action" in loaded:
        # A browser gives a cancel no position, and some loggers write 0, 0 or -1, -1 for an up.
        nowhere = action.eq_missing(UP) & (pl.max_horizontal("x", "y") <= 0)
        rows = rows.filter(action.ne_missing(CANCEL) & ~nowhere)
    if "fingers" in loaded:
        rows = rows.filter(pl.col("fingers").fill_null(1).max().over("stroke") < 2)
    rows = rows.drop_nulls(["x", "y"])
    if "stroke" not in loaded:
        rows = _one_finger(rows, notes)
    return rows.select(pl.col("t", "stroke", "x", "y", "pressure", "area").cast(pl.Float64))


def _one_finger(rows: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """Without the strokes during which another finger was down: a pinch is not a swipe."""
    spans = rows.with_row_index().group_by("stroke", maintain_order=True)
    strokes = spans.agg(first=pl.col("index").min(), last=pl.col("index").max())
    first, last = pl.col("first"), pl.col("last")
    shared = strokes.filter((first < last.cum_max().shift(1)) | (last > first.shift(-1)))
    if len(shared):
        notes.append(f"{len(shared)} strokes were left out because another finger was down.")
    return rows.join(shared, on="stroke", how="anti", maintain_order="left")


def unit_of(candidate: Candidate, xy: np.ndarray, options: Options) -> tuple[str, float]:
    """The unit of the positions, and the millimeters in one of it."""
    table = candidate.table
    unit = options.signal_unit or candidate.columns["x"].name.unit or table.facts.unit
    if options.signal_unit and unit not in (*MM_PER, "px"):
        raise StillYouError(f"--unit {unit} is not a unit of position")
    if unit in MM_PER:
        return unit, MM_PER[unit]
    extent = np.quantile(np.abs(xy), 0.99) if len(xy) else np.nan
    if extent <= 1.5:
        raise StillYouError(
            "the positions are shares of the screen, whose size is unknown: log them in pixels"
        )
    stated = (it.sample[0] for it in table.columns if re.fullmatch(r"(\w+ )?x?[dp]pi", it.words))
    dpi = options.dpi or table.facts.dpi or next((it for it in stated if it >= 10), None)
    if dpi:
        return f"px at {dpi:g} dpi", 25.4 / dpi
    plain = all(
        candidate.columns.get(it) and candidate.columns[it].words == it for it in ("stroke", "x")
    )
    whole = bool((xy % 1 == 0).all())
    if plain and unit != "px" and not extent > (LARGEST_PHONE_MM if whole else LARGEST_SCREEN_MM):
        return "mm", 1.0
    raise StillYouError(
        "the positions seem to be pixels: give the screen's pixels an inch with --dpi (about 160 "
        "for a phone browser's CSS pixels), or say --unit mm"
    )
