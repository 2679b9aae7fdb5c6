"""Edits an image with the HIP library whose path is the first argument, and checks the result."""

import ctypes
import sys

from roctx.context_decorators import RoctxRange

WIDTH, HEIGHT, FRAMES = 256, 128, 3


def check(error: int) -> None:
    if error:
        sys.exit(f"HIP error {error}")


library = ctypes.CDLL(sys.argv[1])
expected = [i % 256 / 256 for i in range(WIDTH * HEIGHT)]
pixels = (ctypes.c_float * len(expected))(*expected)

with RoctxRange("upload"):
    check(library.image_upload(pixels, WIDTH, HEIGHT))
for _ in range(FRAMES):
    with RoctxRange("frame"):
        check(library.image_brighten(ctypes.c_float(2)))
        check(library.image_invert())
    expected = [1 - min(2 * value, 1) for value in expected]
with RoctxRange("download"):
    check(library.image_download(pixels))

if list(pixels) != expected:
    sys.exit("FAIL: the GPU's image differs from the host's")
print("PASS")
