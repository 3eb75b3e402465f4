"""Finding one person among many, in a gallery that is held in memory and from the store."""

from tempfile import TemporaryDirectory

from benchmarks.inputs import NAMED, SIMULATE
from benchmarks.timing import call_ms, once_ms, row
from stillyou import Gallery, Kind, Store, enroll

DISTINCT = 20  # a gallery keeps a row for each name, so a repeated profile costs as much as any


def run(inputs):
    rows = []
    for kind, simulate in SIMULATE.items():
        profiles = [enroll(simulate(person, 0, 60)) for person in range(DISTINCT)]
        probe, count = simulate(0, 1, 10), inputs.size(100_000, 1000)
        gallery = Gallery(_named(profiles, count))
        work = f"Among {count:,} {NAMED[kind]} profiles in memory"
        rows.append(row(work, call_ms(gallery.identify, probe, repeats=9)))
        if kind == Kind.GAIT:
            stored = [_from_store(profiles, probe, count // share) for share in (100, 10)]
    return rows + stored


def fill(store, profiles, count):
    with store.transaction() as transaction:
        for name, profile in _named(profiles, count).items():
            transaction.update(name, lambda _, new=profile: new, create=True)


def _named(profiles, count):
    return {f"person-{n:03}": profiles[n % len(profiles)] for n in range(count)}


def _from_store(profiles, probe, count):
    with TemporaryDirectory() as folder, Store(f"{folder}/store.db") as store:
        fill(store, profiles, count)
        spent_ms = once_ms(lambda: store.gallery().identify(probe))
    return row(f"Among {count:,} gait profiles, read from SQLite", spent_ms)
