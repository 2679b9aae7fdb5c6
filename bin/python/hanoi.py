"""Solves the Towers of Hanoi several times, with a decorated recursive function.

Each `round` holds one `solve(DISCS)`, and that holds 2**DISCS - 1 `move` ranges.
"""

import argparse
import sys

import roctx
from roctx.context_decorators import RoctxRange


@RoctxRange("move")
def move(discs: int, source: list[int], spare: list[int], target: list[int]) -> int:
    """Move the top `discs` from `source` to `target`, and return how many moves that took."""
    if discs == 1:
        target.append(source.pop())
        return 1
    moves = move(discs - 1, source, target, spare)
    target.append(source.pop())
    return moves + 1 + move(discs - 1, spare, source, target)


def solve(discs: int) -> bool:
    """Return whether the whole tower arrives, in order and in the fewest moves."""
    tower = list(range(discs, 0, -1))
    target: list[int] = []
    range_id = roctx.rangeStart(f"solve({discs})")
    moves = move(discs, tower.copy(), [], target)
    roctx.rangeStop(range_id)
    return target == tower and moves == (1 << discs) - 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-n", "--rounds", type=int, default=3)
    parser.add_argument("--discs", type=int, default=10)
    options = parser.parse_args()
    if options.rounds < 1 or options.discs < 1:
        parser.error("both counts must be at least 1")

    roctx.mark(f"rounds: {options.rounds}")
    for number in range(options.rounds):
        with RoctxRange("round"):
            if not solve(options.discs):
                print(f"FAIL: round {number}")
                return 1
    print("PASS")
    return 0


if __name__ == "__main__":
    sys.exit(main())
