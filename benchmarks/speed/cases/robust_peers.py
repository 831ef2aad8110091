"""The default against other robust PCAs, on a million cells."""

from benchmarks.peers import ROBPCA, SPHERICAL, STUDENT, TYLER, Peer
from benchmarks.speed.case import Call
from benchmarks.speed.cases.dense import fit, on


def call(peer: Peer) -> Call:
    """R reports its own seconds, so that handing it the table is not charged to it."""
    name, needs = f"{peer.package} {peer.name}", [peer.package]
    if peer.package == "rrcov":
        return Call(name, lambda X: peer.fit(X, 10).seconds, needs, times_itself=True)
    return Call(name, lambda X: peer.fit(X, 10), needs)


PEERS = [call(peer) for peer in (ROBPCA, SPHERICAL, TYLER, STUDENT)]

CASES = [
    on(shape, "default", fit(), PEERS, target=0.5)
    for shape in [(100_000, 10), (20_000, 50), (4_000, 250)]
]
