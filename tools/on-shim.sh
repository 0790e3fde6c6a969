#!/usr/bin/env bash
# Runs a program on a GPU that is not there: Mesa's real driver and compiler, over a shim in place of the kernel's.
# Kernels are compiled, memory is allocated and work is submitted, but nothing executes, so results mean nothing.
# usage: tools/on-shim.sh GPU PROGRAM [ARGUMENT...]
#
# GPU is navi31 (AMD RDNA 3), navi21 (RDNA 2), polaris10 (GCN 4), vangogh (an APU) or ga102 (NVIDIA Ampere, by NVK).
# The drivers need Debian 13's C library, so PROGRAM runs through that one's loader. It must be a binary, and the
# programs that it starts see no GPU. For a test, use: go test -exec "$PWD/tools/on-shim.sh navi31"
# AMD's shim never reuses memory, and crashes once a process has allocated 4 GiB in all.
set -euo pipefail

fail() {
	echo "on-shim: $*" >&2
	exit 2
}

[ $# -ge 2 ] || fail "usage: $0 GPU PROGRAM [ARGUMENT...]"
case $1 in
navi31 | navi21 | polaris10 | vangogh)
	export AMDGPU_GPU_ID=$1
	shim=amdgpu driver=radeon
	;;
ga102)
	export NOUVEAU_CHIPSET=172
	shim=nouveau driver=nouveau
	;;
*) fail "GPU '$1', want navi31, navi21, polaris10, vangogh or ga102" ;;
esac
program=$2
shift 2

"$(dirname "$0")/setup.sh" compilers
root=${SCORIA_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/scoria}/compilers
libraries=$root/usr/lib/$(uname -m)-linux-gnu
found=$(PATH=$root/usr/bin:$PATH type -P "$program") || fail "there is no program '$program'"
export VK_DRIVER_FILES=$root/usr/share/vulkan/icd.d/${driver}_icd.json
export VK_LAYER_PATH=$root/usr/share/vulkan/explicit_layer.d VK_LOADER_LAYERS_DISABLE='~implicit~'
export MESA_SHADER_CACHE_DISABLE=true
export SCORIA_DEVICE=0 SCORIA_TEST_DEVICE=0
exec "$libraries"/ld-linux-*.so.? --library-path "$libraries" \
	--preload "$libraries/lib${shim}_noop_drm_shim.so" "$found" "$@"
