"""How much of a recording is usable, in figures and as a picture."""

from __future__ import annotations

import io
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from stillyou.readers import Reading, has_gravity
from stillyou.recording import COLUMNS, Kind
from stillyou.signals import Samples, samples_of, signal_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SHORTEST_GAP_S = 0.25
CLOSE_UP_S = 6.0
DRAWN_POINTS = 4000
DRAWN_STROKES = 500


@dataclass(frozen=True)
class Inspection:
    reading: Reading
    samples: Samples
    beats_s: np.ndarray

    @classmethod
    def of(cls, reading: Reading) -> Inspection:
        beats_s = np.empty(0)
        if reading.recording.kind == Kind.ECG:
            from stillyou.signals.ecg import r_peaks_s

            beats_s = r_peaks_s(reading.recording)
        return cls(reading, samples_of(reading.recording), beats_s)

    def summary(self) -> dict[str, Any]:
        reading, recording = self.reading, self.reading.recording
        signal = signal_of(recording.kind)
        usable = len(self.samples) >= signal.least_to_verify
        too_little = f"too little signal: it takes {signal.amount(signal.least_to_verify)}"
        gaps_s = self.gaps_s()
        return {
            "kind": recording.kind,
            "table": reading.table,
            "columns": reading.columns,
            "time_unit": reading.time_unit,
            "unit": reading.unit,
            "started": recording.started,
            "samples": len(recording),
            "rows_skipped": reading.rows_skipped,
            "duration_s": recording.duration_s,
            "rate_hz": recording.rate_hz,
            "gaps": len(gaps_s),
            "gaps_s": float(gaps_s.sum()),
            **self._of_its_kind(),
            "usable_s": float(np.diff(self.usable_spans_s()).sum()),
            "usable": usable,
            "enough_to_enroll": len(self.samples) >= signal.least_to_enroll,
            "reason": "" if usable else self.samples.reason or too_little,
            "notes": reading.notes,
        }

    def _of_its_kind(self) -> dict[str, Any]:
        recording = self.reading.recording
        if recording.kind == Kind.GAIT:
            return {"gravity": has_gravity(recording), "mean": recording.values.mean(axis=0)}
        if recording.kind == Kind.ECG:
            return {"beats": len(self.beats_s), "usable_beats": len(self.samples)}
        strokes = 1 + int(np.count_nonzero(np.diff(recording.values[:, 0])))
        return {"strokes": strokes, "swipes": len(self.samples)}

    def gaps_s(self) -> np.ndarray:
        """The lengths of the holes. A pause between strokes or packets is not one."""
        recording = self.reading.recording
        steps = np.diff(recording.t)
        moves = steps[:100_000][steps[:100_000] > 0]
        if recording.kind == Kind.TOUCH or not len(moves):
            return np.empty(0)
        return steps[steps > max(SHORTEST_GAP_S, 1.9 * np.quantile(moves, 0.75))]

    def usable_spans_s(self) -> np.ndarray:
        """(n, 2): from and to. The rest between two usable heartbeats counts as usable."""
        start_s, end_s = self.samples.start_s, self.samples.end_s
        bridged_s = 1.0 if self.samples.kind == Kind.ECG else 0.0
        apart = start_s[1:] > end_s[:-1] + bridged_s
        return np.c_[np.r_[start_s[:1], start_s[1:][apart]], np.r_[end_s[:-1][apart], end_s[-1:]]]

    def picture(self, title: str, image_format: str = "png") -> bytes:
        from stillyou.reports.page import figure

        image = io.BytesIO()
        with figure(10, 5.5) as drawn:
            if self.samples.kind == Kind.TOUCH:
                self._draw_strokes(drawn.subplots())
            else:
                self._draw_waves(*drawn.subplots(2))
            drawn.suptitle(title, x=0.01, ha="left", fontsize=12, fontweight="bold")
            drawn.savefig(image, format=image_format, dpi=150)
        return image.getvalue()

    def _draw_waves(self, whole: Axes, close_up: Axes) -> None:
        from stillyou.reports.page import GREEN, RED

        recording, spans = self.reading.recording, self.usable_spans_s()
        zero = recording.t[0]
        start_s = spans[np.argmax(np.diff(spans)), 0] if len(spans) else zero
        part = recording.between(start_s, start_s + CLOSE_UP_S)
        unit = "m/s²" if recording.kind == Kind.GAIT else "as in the file"
        for axes, shown in (whole, recording), (close_up, part):
            for name, values in zip(COLUMNS[shown.kind], shown.values.T, strict=True):
                t, values = _outline(shown.t, values)
                axes.plot(t - zero, values, linewidth=0.7, label=name)
            axes.set(ylabel=unit, xmargin=0)
        bars = [(first - zero, last - first) for first, last in spans]
        style: dict[str, Any] = {"color": GREEN, "alpha": 0.15, "linewidth": 0}
        whole.broken_barh(
            bars, (0, 1), transform=whole.get_xaxis_transform(), label="usable", **style
        )
        # One spike as a sensor starts up would flatten all the rest.
        low, high = np.quantile(recording.values[:: len(recording) // 100_000 + 1], [0.005, 0.995])
        if high > low:
            whole.set_ylim(low - 0.6 * (high - low), high + 0.6 * (high - low))
        summary = self.summary()
        verdict = f"{summary['usable_s']:.0f} s usable" if summary["usable"] else summary["reason"]
        whole.set_title(f"The whole recording: {verdict}")
        whole.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=4, borderaxespad=0)
        beats_s = self.beats_s[(self.beats_s >= start_s) & (self.beats_s < start_s + CLOSE_UP_S)]
        if len(beats_s):
            heights = np.interp(beats_s, part.t, part.values[:, 0])
            close_up.plot(beats_s - zero, heights, "o", color=RED, markersize=4)
        close_up.set_title("Close up, with the beats marked" if len(beats_s) else "Close up")
        close_up.set_xlabel("seconds from the start")

    def _draw_strokes(self, axes: Axes) -> None:
        from stillyou.reports.page import GREEN, MUTED

        recording = self.reading.recording
        edges = np.r_[0, np.flatnonzero(np.diff(recording.values[:, 0])) + 1, len(recording)]
        swipes = np.isin(recording.t[edges[:-1]], self.samples.start_s)
        for first, stop, is_swipe in zip(edges, edges[1:], swipes[:DRAWN_STROKES], strict=False):
            color = GREEN if is_swipe else MUTED
            x, y = recording.values[first:stop, 1:3].T
            axes.plot(
                x, y, "o-", color=color, alpha=0.6, linewidth=0.8, markersize=3, markevery=[0]
            )
        axes.set(xlabel="mm", ylabel="mm", aspect="equal", adjustable="datalim")
        axes.invert_yaxis()
        shown = f"; the first {DRAWN_STROKES} are drawn" if len(swipes) > DRAWN_STROKES else ""
        axes.set_title(
            f"{len(self.samples)} usable swipes (green) in {len(swipes)} strokes, "
            f"each with a dot where it began{shown}"
        )


def _outline(t: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Few enough points to draw, with the peaks kept and the line broken at gaps."""
    if len(t) > 2 * DRAWN_POINTS:
        firsts = np.unique(np.searchsorted(t, np.linspace(t[0], t[-1], DRAWN_POINTS // 2)))
        lasts = np.r_[firsts[1:], len(t)] - 1
        extremes = np.minimum.reduceat(values, firsts), np.maximum.reduceat(values, firsts)
        t, values = np.c_[t[firsts], t[lasts]].ravel(), np.column_stack(extremes).ravel()
    steps = np.diff(t)
    gaps = np.flatnonzero(steps > max(1.0, 3 * np.quantile(np.r_[steps, 0], 0.9))) + 1
    return np.insert(t, gaps, np.nan), np.insert(values, gaps, np.nan)
