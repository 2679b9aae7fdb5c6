"""Installs conda packages with py-rattler. Arguments: CHANNEL PREFIX DOWNLOADS SPEC..."""

import asyncio
import os
import sys
from pathlib import Path

import rattler  # type: ignore[import-not-found]


async def install(channel: str, prefix: Path, downloads: Path, specs: list[str]) -> None:
    records = await rattler.solve(
        [channel],
        specs,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)


asyncio.run(install(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), sys.argv[4:]))
# The work is done, and rattler's threads must not meet an interpreter that is shutting down.
os._exit(0)
