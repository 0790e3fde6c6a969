"""Builds Scoria's wheel and source archive with Go and the standard library alone.

pip calls this as a PEP 517 backend. As a script it writes the wheel to the folder that its argument names.
"""

from __future__ import annotations

import base64
import hashlib
import io
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = ROOT / "python" / "scoria"
LIBRARY_SOURCE = "./cmd/libscoria"
VERSION = re.findall(r'^__version__ = "(.+)"', (PACKAGE / "__init__.py").read_text("utf-8"), re.MULTILINE)[0]
NAME = f"scoria-{VERSION}"

METADATA = f"""\
Metadata-Version: 2.1
Name: scoria
Version: {VERSION}
Summary: Tomography, FFT, point-cloud, attention and graph ops on any Vulkan device
License: MIT
Requires-Python: >=3.9
Requires-Dist: numpy>=1.21
Provides-Extra: torch
Requires-Dist: torch>=1.13; extra == "torch"
Description-Content-Type: text/markdown

"""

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


def build_library(name: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        go(
            "build",
            "-buildmode=c-shared",
            "-buildvcs=false",
            "-trimpath",
            "-ldflags=-s",
            "-o",
            str(path),
            LIBRARY_SOURCE,
        )
        return path.read_bytes()


def platform_tag(system: str, architecture: str, library: bytes) -> str:
    """Name the oldest systems that can load the library, which links to the C library and nothing else."""
    if system == "windows":
        return f"win_{architecture}"
    if system == "darwin":
        major, _, minor = MACOS_TARGET.partition(".")
        oldest = int(major) + (minor.strip("0.") != "")  # a tag names only a major version
        return f"macosx_{oldest}_0_{'x86_64' if architecture == 'amd64' else architecture}"
    machine = LINUX_MACHINES[architecture]
    minors = [int(minor) for minor in re.findall(rb"\0GLIBC_2\.(\d+)", library)]
    if not minors:
        return f"linux_{machine}"
    if b"\0GLIBC_ABI_" in library:  # a need that names no version, so only the builder's is known to meet it
        minors.append(int(platform.libc_ver()[1].split(".")[1]))
    return f"manylinux_2_{max(17, *minors)}_{machine}"


def licences() -> Iterator[tuple[str, Path]]:
    """Find the licences of all that is linked into the library."""
    template = "{{with .Module}}{{.Path}} {{.Dir}}{{end}}"
    modules = dict(
        line.split(" ", 1) for line in go("list", "-deps", "-f", template, LIBRARY_SOURCE).splitlines() if line
    )
    for module, folder in {**modules, "go": go("env", "GOROOT")}.items():
        for path in Path(folder).glob("LICENSE*"):
            if path.is_file():
                yield f"{module}/{path.name}", path


def metadata() -> bytes:
    return METADATA.encode() + (ROOT / "docs" / "python.md").read_bytes()


def record(files: dict[str, bytes], own_name: str) -> bytes:
    lines = []
    for name, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
        lines.append(f"{name},sha256={digest},{len(data)}\n")
    return "".join([*lines, f"{own_name},,\n"]).encode()


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    system, architecture = go("env", "GOOS", "GOARCH").split()
    if system not in LIBRARY_NAMES or architecture not in LINUX_MACHINES:
        sys.exit(f"scoria: no wheel for {system}/{architecture}: want Linux, macOS or Windows on amd64 or arm64")
    library = build_library(LIBRARY_NAMES[system])
    tag, info = f"py3-none-{platform_tag(system, architecture, library)}", f"{NAME}.dist-info"

    sources = sorted([*PACKAGE.rglob("*.py"), PACKAGE / "py.typed"])
    files = {path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes() for path in sources}
    files[f"scoria/{LIBRARY_NAMES[system]}"] = library
    files["scoria/scoria.h"] = (ROOT / LIBRARY_SOURCE / "scoria.h").read_bytes()
    files.update({f"{info}/licenses/{name}": path.read_bytes() for name, path in sorted(licences())})
    files[f"{info}/METADATA"] = metadata()
    files[f"{info}/WHEEL"] = (
        f"Wheel-Version: 1.0\nGenerator: scoria_build\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    )
    files[f"{info}/RECORD"] = record(files, f"{info}/RECORD")

    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as wheel:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)  # its fixed date makes builds repeatable
            member.external_attr = (0o100755 if data is library else 0o100644) << 16
            wheel.writestr(member, data, zipfile.ZIP_DEFLATED)
    return publish(Path(wheel_directory, f"{NAME}-{tag}.whl"), archive.getvalue())


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    """Archive the files that git tracks, so it needs a checkout."""
    tracked = subprocess.run(["git", "ls-files", "-z"], cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
    archive, description = io.BytesIO(), metadata()
    with tarfile.open(fileobj=archive, mode="w:gz", format=tarfile.PAX_FORMAT) as sdist:
        for name in filter(None, os.fsdecode(tracked).split("\0")):
            sdist.add(ROOT / name, f"{NAME}/{name}", recursive=False)
        member = tarfile.TarInfo(f"{NAME}/PKG-INFO")
        member.size = len(description)
        sdist.addfile(member, io.BytesIO(description))
    return publish(Path(sdist_directory, f"{NAME}.tar.gz"), archive.getvalue())


def publish(path: Path, data: bytes) -> str:
    """Write a file whole or not at all, and give its name."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, "draft")
        draft.write_bytes(data)
        draft.replace(path)
    return path.name


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(f"usage: {sys.argv[0]} FOLDER")
    print(Path(sys.argv[1], build_wheel(sys.argv[1])))
