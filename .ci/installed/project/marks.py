"""Makes a mark in a range, and prints where `roctx` came from."""

import roctx
from roctx.context_decorators import RoctxRange

with RoctxRange("outer"):
    roctx.mark("inner")
print(roctx.__file__)
