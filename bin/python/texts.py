"""Makes a mark of each argument, and then one of bytes that are not UTF-8 and one of NULL."""

import ctypes
import os
import sys

mark = ctypes.CDLL("librocprofiler-sdk-roctx.so.1").roctxMarkA
for text in [*map(os.fsencode, sys.argv[1:]), b"caf\xe9", None]:
    mark(text)
