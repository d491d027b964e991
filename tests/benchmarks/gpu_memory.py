"""Measures a process's memory on an NVIDIA GPU from outside, so that its context and its libraries count too."""

import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait

POLL_SECONDS = 0.2


def used_bytes() -> list[int]:
    """Of each GPU."""
    command = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    try:
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        return [int(mebibytes) * 2**20 for mebibytes in output.split()]
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"nvidia-smi cannot report the GPU's memory: {error}")


def watch(work: Callable[[], str]) -> tuple[str, int]:
    """The work's result, and the most that a GPU's used memory rose above its idle level meanwhile."""
    idle, peak = used_bytes(), 0
    with ThreadPoolExecutor() as pool:
        result = pool.submit(work)
        while not wait([result], POLL_SECONDS).done:
            peak = max(peak, *(now - before for now, before in zip(used_bytes(), idle, strict=True)))
    return result.result(), peak
