"""`evaluate` on two workers, beside one, by the clock on the wall."""

import time

from joblib.externals.loky import get_reusable_executor

from benchmarks.timing import once_ms, row
from stillyou import Kind, evaluate


def run(inputs):
    found = inputs.people(Kind.GAIT, inputs.size(48, 12), visit_s=inputs.size(100, 60))
    people = {name: person.recordings for name, person in found.items()}

    def spent_s(workers):
        return once_ms(lambda: evaluate(people, workers=workers), clock=time.perf_counter) / 1000

    few = {name: people[name] for name in [*people][:3]}
    evaluate(few, training="shipped", workers=1)  # imports and compiles
    one_s, starting_s, started_s = spent_s(1), spent_s(2), spent_s(2)
    get_reusable_executor(reuse=True).shutdown()  # or exit waits minutes for idle workers
    work = f"`evaluate`, gait of {len(people)} people, two workers"
    return [
        row(f"{work} that must start; one", starting_s, one_s, "s"),
        row(f"{work} that have started; one", started_s, one_s, "s"),
    ]
