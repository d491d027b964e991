"""What the tests expect of this processor, from the kernel's own account of it."""

import sys
from pathlib import Path


def bf16_unit() -> str | None:
    """None if bf16 is no faster than fp32."""
    if sys.platform == "darwin":  # Accelerate multiplies there, in fp32.
        return None
    words = Path("/proc/cpuinfo").read_text().split()
    if "amx_bf16" in words:
        return "AMX"
    if "avx512_bf16" in words and "AuthenticAMD" in words:
        return "AVX512-BF16"
    return "BFMMLA" if "bf16" in words else None
