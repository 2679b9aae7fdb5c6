"""Writes a HIP program of seeded random functions, each of which runs on the host and on the GPU.

No function has undefined behaviour, so both must give the same bits. The operations whose plain
form could differ, such as a division by zero, are wrapped in functions.h.
"""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

WIDTHS = {"u8": 8, "i8": 8, "u16": 16, "i16": 16, "u32": 32, "i32": 32, "u64": 64, "i64": 64}
FLOATS = ["f16", "bf16", "f32", "f64"]
PAIRS = {"f16x2": "f16", "f32x2": "f32", "u16x2": "u16", "i16x2": "i16"}
SCALARS = [*WIDTHS, *FLOATS, "u32", "i32", "f32", "f32"]
INPUTS = ["in.a", "in.b", "in.c", "in.uniform", "in.other_uniform"]
STATEMENTS = 4  # As many as functions.h has results.

# In a form, each `#` is an operand of the result's type, and `T` is that type.
INTEGER_FORMS = [
    "add(#, #)",
    "sub(#, #)",
    "mul(#, #)",
    "add(mul(#, #), #)",
    "quotient(#, #)",
    "rest(#, #)",
    "T(# & #)",
    "T(# | #)",
    "T(# ^ #)",
    "T(~#)",
    "T(# & ~#)",
    "T(~(# ^ #))",
    "left(#, #)",
    "right(#, #)",
    "add(left(#, T(3)), #)",
    "T(right(#, #) & 0x7f)",
    "rotated(#, #)",
    "smaller(#, #)",
    "larger(#, #)",
    "high_product(#, #)",
    "smaller(larger(#, T(3)), T(100))",
    "larger(larger(#, #), #)",
    "distance(#, #)",
    "ones(#)",
    "leading_zeros(#)",
    "trailing_zeros(#)",
    "reversed(#)",
    "swapped(#)",
    "mul(T(# & 0xfff), T(# & 0xff))",
    "saturated_sum(#, #)",
    "saturated_difference(#, #)",
    "quotient(#, T(7))",
    "rest(#, T(10))",
]
FLOAT_FORMS = [
    "T(# + #)",
    "T(# - #)",
    "T(# * #)",
    "T(-#)",
    "T(# * T(2))",
    "T(# * T(0.5))",
    "magnitude(#)",
    "T(magnitude(#) - #)",
    "least(#, #)",
    "most(#, #)",
    "least(most(#, T(0)), T(1))",
    "most(most(#, #), #)",
    "with_sign(#, #)",
]
PRECISE_FORMS = ["fused(#, #, #)", "down(#)", "up(#)", "cut(#)", "nearest(#)", "scaled(#, 5)"]
WIDE_FORMS = ["T(# / #)", "T(T(1) / #)", "root(#)", "rounded(#)", "fraction(#)", "scaled(#, -140)"]
FLOAT_PAIR_FORMS = ["T(# + #)", "T(# - #)", "T(# * #)", "(-#)", "(#).yx", "(#).xx"]
INTEGER_PAIR_FORMS = [
    "pair_sum(#, #)",
    "pair_product(#, #)",
    "(# >> (# & 15))",
    "(# ^ #)",
    "(#).yx",
    "__builtin_elementwise_min(#, #)",
    "__builtin_elementwise_max(#, #)",
    "__builtin_elementwise_add_sat(#, #)",
]


def forms_of(kind: str) -> list[str]:
    if kind in PAIRS:
        return FLOAT_PAIR_FORMS if PAIRS[kind] in FLOATS else INTEGER_PAIR_FORMS
    if kind in WIDTHS:
        return INTEGER_FORMS
    # The compiler does not promise to round a division or a root of 16 bits correctly.
    more = {"bf16": [], "f16": PRECISE_FORMS}.get(kind, PRECISE_FORMS + WIDE_FORMS)
    return FLOAT_FORMS + more


class Function:
    """One random function, whose statements each define a variable from the earlier ones."""

    def __init__(self, seed: str) -> None:
        self.random = random.Random(seed)
        self.variables: list[tuple[str, str]] = []
        # A function of uniform inputs alone runs on the scalar unit.
        self.inputs = INPUTS[3:] if self.random.random() < 0.15 else INPUTS

    def leaf(self, kind: str) -> str:
        known = [name for name, its_kind in self.variables if its_kind == kind]
        if known and self.random.random() < 0.6:
            return self.random.choice(known)
        if kind in PAIRS:
            return f"{kind}{{{self.value(PAIRS[kind], 0)}, {self.value(PAIRS[kind], 0)}}}"
        if self.random.random() < 0.2:
            return self.constant(kind)
        return f"input<{kind}>({self.random.choice(self.inputs)})"

    def constant(self, kind: str) -> str:
        if kind in FLOATS:
            return f"{kind}({self.random.choice([1, -1, 0.5, 4, -2, 0.15915494, 3.25, 1e-5, 777])})"
        bits = self.random.choice([3, 6, WIDTHS[kind]])
        return f"{kind}({self.random.getrandbits(bits):#x}ull)"

    def condition(self, depth: int) -> str:
        kind = self.random.choice(SCALARS)
        first, second = self.value(kind, depth), self.value(kind, 0)
        if kind in FLOATS and self.random.random() < 0.3:
            return f"__builtin_{self.random.choice(['isnan', 'isinf', 'isnormal'])}({first})"
        test = f"({first} {self.random.choice(['<', '<=', '==', '!=', '>', '>='])} {second})"
        joined = f"({test} {self.random.choice(['&&', '||', '!='])} (in.b & 4) / 4)"
        return self.random.choice([test, test, f"!{test}", joined])

    def value(self, kind: str, depth: int) -> str:
        if depth == 0:
            return self.leaf(kind)
        chance = self.random.random()
        if chance < 0.1:
            choices = f"{self.value(kind, depth - 1)} : {self.leaf(kind)}"
            return f"({self.condition(depth - 1)} ? {choices})"
        if chance < 0.3 and kind not in PAIRS:
            return f"convert<{kind}>({self.value(self.random.choice(SCALARS), depth - 1)})"
        if chance < 0.34 and kind == "f32":
            half = f"convert<f32>({self.leaf('f16')})"
            return f"fused({half}, {self.value(kind, depth - 1)}, {self.leaf(kind)})"
        first, *rest = self.random.choice(forms_of(kind)).replace("T(", f"{kind}(").split("#")
        return first + "".join(self.value(kind, self.random.randrange(depth)) + it for it in rest)

    def statement(self, kind: str, name: str) -> Iterator[str]:
        yield f"{kind} {name} = {self.value(kind, 3)};"
        self.variables.append((name, kind))
        shape = self.random.choice(["plain"] * 5 + ["branch", "loop", "switch", "array", "call"])
        selector = self.leaf("u32")

        def update() -> str:
            return f"{name} = {self.value(kind, 2)};"

        if shape == "branch":
            yield f"if ({self.condition(1)}) {update()} else {update()}"
        elif shape == "loop":
            body = f"{update()} if ({self.condition(0)}) break;"
            yield f"for (u32 turn = {selector} % 6; turn > 0; --turn) {{ {body} }}"
        elif shape == "switch":
            cases = f"case 0: {update()} case 2: {update()} break; default: {update()}"
            yield f"switch ({selector} % 4) {{ {cases} }}"
        elif shape == "array":
            size = self.random.choice([4, 8, 16, 70])
            store = f"all[{selector} % {size}] = {self.value(kind, 1)};"
            fill = f"{kind} all[{size}]; for (auto& one : all) one = {name};"
            yield f"{{ {fill} {store} {name} = all[(in.c & 3) % {size}]; }}"
        elif shape == "call":
            yield f"{name} = either({name}, {self.value(kind, 1)}, {selector} % 4);"

    def lines(self, number: int) -> Iterator[str]:
        yield f"FUNCTION({number}) {{"
        for place in range(STATEMENTS):
            kind = self.random.choice([*SCALARS, *SCALARS, *PAIRS])
            yield from (f"    {line}" for line in self.statement(kind, f"v{place}"))
            yield f"    out[{place}] = bits(v{place});"
        yield "}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--first", type=int, required=True, help="a function's number is its seed")
    parser.add_argument("--count", type=int, required=True)
    options = parser.parse_args()
    numbers = range(options.first, options.first + options.count)
    lines = ['#include "functions.h"']
    for number in numbers:
        lines += Function(f"function {number}").lines(number)
    listed = ", ".join(f"LISTED({number})" for number in numbers)
    lines.append(f"int main() {{ return compare({{{listed}}}); }}")
    options.output.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
