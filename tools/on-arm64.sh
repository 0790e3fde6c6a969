#!/usr/bin/env bash
# Runs a program for linux/arm64 under qemu, with an arm64 lavapipe as its Vulkan driver.
# usage: tools/on-arm64.sh PROGRAM [ARGUMENT...]
set -euo pipefail

"$(dirname "$0")/setup.sh" arm64
tools=${SCORIA_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/scoria}
unset SCORIA_DEVICE
export VK_DRIVER_FILES=$tools/arm64/usr/share/vulkan/icd.d/lvp_icd.json VK_LOADER_LAYERS_DISABLE='~implicit~'
# qemu's default processor authenticates pointers, which is slow to emulate.
exec "$tools/qemu/usr/bin/qemu-aarch64" -cpu neoverse-n1 -L "$tools/arm64" "$@"
