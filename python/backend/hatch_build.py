"""Hatchling's hook for the wheel: builds the library and the command with Go, and names the platform."""

from __future__ import annotations

import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).resolve().parents[2]
LIBRARY_SOURCE, COMMAND_SOURCE = "./cmd/libscoria", "./cmd/scoria"

LIBRARY_NAMES = {"linux": "libscoria.so", "darwin": "libscoria.dylib", "windows": "scoria.dll"}
LINUX_MACHINES = {"amd64": "x86_64", "arm64": "aarch64"}
MACOS_TARGET = os.environ.get("MACOSX_DEPLOYMENT_TARGET", "12.0")  # the oldest that Go supports


def go(*arguments: str) -> str:
    if not shutil.which("go"):
        sys.exit("scoria: building needs Go (https://go.dev/dl) and a C compiler; a ready wheel needs neither")
    # The tag promises any processor of the architecture.
    settings = {"CGO_ENABLED": "1", "GOAMD64": "v1", "GOARM64": "v8.0", "MACOSX_DEPLOYMENT_TARGET": MACOS_TARGET}
    done = subprocess.run(["go", *arguments], cwd=ROOT, env={**os.environ, **settings}, stdout=subprocess.PIPE)
    if done.returncode != 0:
        sys.exit(f"scoria: go {arguments[0]} failed; building needs Go and a C compiler")
    return os.fsdecode(done.stdout).strip()


def build(source: str, mode: str, path: Path) -> bytes:
    go("build", f"-buildmode={mode}", "-buildvcs=false", "-trimpath", "-ldflags=-s -w", "-o", str(path), source)
    return path.read_bytes()


def platform_tag(system: str, architecture: str, binaries: bytes) -> str:
    """Name the oldest systems that can load the binaries, which link to the C library and nothing else."""
    if system == "windows":
        return f"win_{architecture}"
    if system == "darwin":
        major, _, minor = MACOS_TARGET.partition(".")
        oldest = int(major) + (minor.strip("0.") != "")  # a tag names only a major version
        return f"macosx_{oldest}_0_{'x86_64' if architecture == 'amd64' else architecture}"
    machine = LINUX_MACHINES[architecture]
    minors = [int(minor) for minor in re.findall(rb"\0GLIBC_2\.(\d+)", binaries)]
    if not minors:
        return f"linux_{machine}"
    if b"\0GLIBC_ABI_" in binaries:  # a need that names no version, so only the builder's is known to meet it
        minors.append(int(platform.libc_ver()[1].split(".")[1]))
    return f"manylinux_2_{max(17, *minors)}_{machine}"


def licences() -> Iterator[tuple[str, Path]]:
    """Find the licences of all that is linked into the binaries."""
    template = "{{with .Module}}{{.Path}} {{.Dir}}{{end}}"
    listed = go("list", "-deps", "-f", template, LIBRARY_SOURCE, COMMAND_SOURCE)
    modules = dict(line.split(" ", 1) for line in listed.splitlines() if line)
    for module, folder in {**modules, "go": go("env", "GOROOT")}.items():
        for path in Path(folder).glob("LICENSE*"):
            if path.is_file():
                yield f"{module}/{path.name}", path


class GoHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        system, architecture = go("env", "GOOS", "GOARCH").split()
        if system not in LIBRARY_NAMES or architecture not in LINUX_MACHINES:
            sys.exit(f"scoria: no wheel for {system}/{architecture}: want Linux, macOS or Windows on amd64 or arm64")
        self.folder = tempfile.TemporaryDirectory()
        library = Path(self.folder.name, LIBRARY_NAMES[system])
        command = Path(self.folder.name, "scoria.exe" if system == "windows" else "scoria")
        # A position-independent command shares its compiled packages with the library.
        binaries = build(LIBRARY_SOURCE, "c-shared", library) + build(COMMAND_SOURCE, "pie", command)

        name = f"scoria-{self.metadata.version}"
        files = {str(path): f"{name}.dist-info/licenses/{place}" for place, path in licences()}
        files[str(command)] = f"{name}.data/scripts/{command.name}"
        if version == "editable":  # the package is imported from the checkout
            shutil.copy(library, ROOT / "python" / "scoria")
            build_data["force_include_editable"].update(files)
        files[str(library)] = f"scoria/{library.name}"
        files[str(ROOT / LIBRARY_SOURCE / "scoria.h")] = "scoria/scoria.h"
        build_data["force_include"].update(files)
        build_data.update(pure_python=False, tag=f"py3-none-{platform_tag(system, architecture, binaries)}")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.folder.cleanup()
