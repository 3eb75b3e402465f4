"""The experiments, a file each. All go through the product's own enroll, verify and monitor."""

from stillyou.evaluation.protocols import (
    adaptation,
    fusion,
    guided,
    identification,
    live,
    stream,
    takeover,
    verification,
)

PROTOCOLS = {
    module.PROTOCOL.name: module.PROTOCOL
    for module in (verification, identification, stream, live, adaptation, takeover, fusion, guided)
}
USUAL = ("verification", "identification", "stream", "live")
