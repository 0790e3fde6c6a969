"""A warning before two LLVMs crash the process.

conda-forge's builds mark some symbols as unique in the process, whatever their version and however they are loaded.
So with two of them, such as PoCL's and lavapipe's, the one that is loaded second crashes when it compiles.
"""

from __future__ import annotations

import re
import sys
import warnings
from pathlib import Path


def clashing(maps: str) -> list[str]:
    """List conda's LLVMs in a process's memory map, if there are several."""
    loaded = {Path(path) for path in re.findall(r" (/.*/libLLVM[^/\n]*\.so[^/\n]*)$", maps, re.MULTILINE)}
    from_conda = sorted(str(path) for path in loaded if (path.parent.parent / "conda-meta").is_dir())
    return from_conda if len(from_conda) > 1 else []


def warn_of_clash(device_name: str) -> None:
    maps = Path("/proc/self/maps")
    if sys.platform != "linux" or "LLVM" not in device_name or not maps.exists():
        return
    if libraries := clashing(maps.read_text(errors="replace")):
        warnings.warn(
            f"This process has loaded {' and '.join(libraries)}, and will probably crash when lavapipe compiles a "
            "kernel. If silx brought the other, through PoCL, set SILX_OPENCL=0 before importing it. Otherwise use "
            "the system's lavapipe or PoCL, or a process for each.",
            RuntimeWarning,
            stacklevel=3,
        )
