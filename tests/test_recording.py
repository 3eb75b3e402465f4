import contextlib
import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stillyou import Recording, StillYouError
from stillyou.errors import FormatError
from stillyou.packing import pack, unpack
from stillyou.signals.grid import Grid

T = np.arange(10) / 50


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Recording.gait(T, np.zeros((3, 10))), r"xyz must have shape \(10, 3\)"),
        (lambda: Recording.ecg(T, ["a"] * 10), "numbers only"),
        (lambda: Recording.ecg(T, np.full(10, np.inf)), "infinite"),
        (lambda: Recording.ecg(np.arange(10).astype("datetime64[ms]"), T), "seconds"),
        (lambda: Recording.ecg(T, T, started="today"), "datetime"),
        (lambda: Recording.touch(T, T, np.zeros((10, 2)), pressure=[1]), "pressure"),
        (lambda: Recording.ecg(T, T)[::-1], "forward"),
        (lambda: Recording.ecg(T, T)[3], "slice"),
        (lambda: Recording.ecg(T, T).shifted(np.nan), "finite"),
    ],
)
def test_bad_input_names_its_cause(make, cause):
    with pytest.raises(StillYouError, match=cause):
        make()


def test_a_recording_is_immutable_and_keeps_its_own_copy():
    signal = np.ones(10)
    recording = Recording.ecg(T, signal)
    signal[:] = 2
    assert (recording.values == 1).all()
    with pytest.raises(ValueError, match="read-only"):
        recording.values[0] = 3


def test_a_missing_number_costs_only_its_row():
    signal = np.where(np.arange(10) == 4, np.nan, 1)
    np.testing.assert_array_equal(Recording.ecg(T, signal).t, np.delete(T, 4))


def test_packets_out_of_order_are_sorted_and_a_repeat_counts_once():
    rows = np.concatenate([np.arange(5) + 5 * packet for packet in (1, 3, 2, 2, 5)])
    np.testing.assert_array_equal(Recording.ecg(rows / 100, rows).values[:, 0], np.unique(rows))


def test_no_signal_shows_in_a_repr():
    assert "1234" not in repr(Recording.ecg(T, np.full(10, 1234.5)))


def on_grid(parts):
    grid = Grid.start(40.0, 0.3, 1)
    cells = [c for part in parts for c in grid.push(part.t, part.values)] + grid.finish()
    return np.concatenate([c.values for c in cells] or [[]]), sum(c.fresh for c in cells)


@given(
    steps=st.lists(st.sampled_from([0, 0.004, 0.02, 0.07, 2]), min_size=2, max_size=200),
    size=st.integers(1, 30),
)
def test_the_grid_is_the_same_wherever_a_stream_is_cut(steps, size):
    t = np.cumsum(steps)
    recording = Recording.ecg(t, np.sin(np.arange(len(t))))
    parts = [recording[start : start + size] for start in range(0, len(t), size)]
    np.testing.assert_equal(on_grid(parts), on_grid([recording]))


def test_rows_that_share_a_timestamp_are_spread_up_to_the_next():
    t = np.arange(730) / 130
    exact, _ = on_grid([Recording.ecg(t, np.sin(9 * t))])
    packets, _ = on_grid([Recording.ecg(np.repeat(t[::73], 73), np.sin(9 * t))])
    np.testing.assert_allclose(packets, exact, atol=1e-9)


def test_stored_bytes_say_what_they_are():
    data = pack("profile", 2, {"sums": [np.arange(3.0), None]})
    np.testing.assert_equal(unpack("profile", 2, data), {"sums": [np.arange(3.0), None]})
    for what, version, given_bytes, cause in [
        ("monitor", 2, data, "not a monitor"),
        ("profile", 1, data, "upgrade"),
        ("profile", 2, data[:-9], "damaged"),
    ]:
        with pytest.raises(FormatError, match=cause):
            unpack(what, version, given_bytes)


def test_no_changed_byte_changes_what_is_loaded():
    tree = {"sums": np.arange(3, dtype=np.float32), "lock": -4.5}
    data = pack("monitor", 1, tree)
    for place, bit in itertools.product(range(len(data)), range(8)):
        damaged = bytearray(data)
        damaged[place] ^= 1 << bit
        with contextlib.suppress(FormatError):
            np.testing.assert_equal(unpack("monitor", 1, damaged), tree)
