#!/usr/bin/env bash
# Installs what a make target needs and is missing, and says what it installs.
# usage: tools/setup.sh run|hdf5|test|wheel|python|python-current|torch|zarr|astra|lint|lavapipe|peers|reading|viewer|slurm|compilers|windows|arm64...
set -euo pipefail

tools=${SCORIA_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/scoria}
hdf5="libhdf5-103-1 libhdf5-103-1t64 libhdf5-310"

fail() {
	echo "setup: $*" >&2
	exit 1
}

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

installed() {
	for name in "$@"; do
		[ "$(dpkg-query -W -f '${db:Status-Status}\n' "$name" 2>/dev/null | head -n 1)" = installed ] && return
	done
	return 1
}

first_offered() {
	for name in "$@"; do
		if LC_ALL=C apt-cache policy "$name" | grep 'Candidate: [^(]' >/dev/null; then
			echo "$name"
			return
		fi
	done
	fail "apt offers none of: $*"
}

# apt_needs takes packages. One that releases name differently is given as "this that".
apt_needs() {
	if ! command -v apt-get >/dev/null; then
		echo "setup: there is no apt here, so make sure that you have the like of: $*" >&2
		return
	fi
	local missing=() chosen=() names
	for names in "$@"; do
		# shellcheck disable=SC2086 # the alternatives are separate words
		installed $names || missing+=("$names")
	done
	[ ${#missing[@]} -gt 0 ] || return 0
	as_root apt-get update -qq
	for names in "${missing[@]}"; do
		# shellcheck disable=SC2086
		chosen+=("$(first_offered $names)")
	done
	echo "setup: installing ${chosen[*]}" >&2
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${chosen[@]}" >/dev/null
}

# conda_needs makes an environment of the given name from conda-forge, again if its packages have changed.
conda_needs() {
	local prefix=$tools/$1
	shift
	[ "$(cat "$prefix/.packages" 2>/dev/null)" != "$*" ] || return 0
	command -v micromamba >/dev/null || fail "install micromamba, which fetches these from conda-forge: $*"
	echo "setup: installing $* in $prefix" >&2
	local verb=create
	[ ! -d "$prefix/conda-meta" ] || verb=install
	micromamba "$verb" -y -p "$prefix" --override-channels -c conda-forge "$@" >/dev/null
	echo "$*" >"$prefix/.packages"
}

# sysroot_needs unpacks packages of Debian 13 for an architecture into a folder of the given name.
sysroot_needs() {
	local root=$tools/$1
	shift
	[ "$(cat "$root/.packages" 2>/dev/null)" != "$*" ] || return 0
	apt_needs debian-archive-keyring
	echo "setup: unpacking Debian 13's $* in $root" >&2
	"$(dirname "$0")/sysroot.sh" "$root" "$@"
}

# Debian 12's Wine is too old for Go's programs. Debian 13's starts processes of its own, so its two binaries are
# tied to the sysroot's C library. Every step may be repeated.
wine() {
	sysroot_needs wine amd64 wine64 libvulkan1 mesa-vulkan-drivers patchelf
	local root=$tools/wine
	local libraries=$root/usr/lib/x86_64-linux-gnu programs=$root/usr/lib/wine
	local loader=$libraries/ld-linux-x86-64.so.2 zlib=$libraries/wine/x86_64-windows/zlib1.dll
	[ "$(cat "$root/.tied-to" 2>/dev/null)" != "$root" ] || return 0
	for program in "$programs/wine64" "$programs/wineserver64"; do
		cp "$program" "$program.partial"
		"$loader" --library-path "$libraries" "$root/usr/bin/patchelf" \
			--set-interpreter "$loader" --force-rpath --set-rpath "$libraries" "$program.partial"
		mv "$program.partial" "$program"
	done
	ln -sfn wineserver64 "$programs/wineserver" # in place of a script with absolute paths
	ln -sfn . "$root/usr/share/wine/wine"       # where the server seeks its code pages
	# The package's own installer would add zlib, under the mark by which Wine knows its libraries.
	cp "$root/usr/x86_64-w64-mingw32/lib/zlib1.dll" "$zlib"
	printf 'Wine builtin DLL\0' | dd of="$zlib" bs=1 seek=64 conv=notrunc status=none
	echo "$root" >"$root/.tied-to"
}

# Debian ships SwiftShader inside Chromium. Ubuntu has Chromium only as a snap, which carries it too.
swiftshader() {
	[ -z "${SCORIA_TEST_SWIFTSHADER:-}" ] && [ ! -e /opt/google/chrome/vk_swiftshader_icd.json ] || return 0
	apt_needs "chromium-common chromium-browser"
}

for need in "$@"; do
	case $need in
	run) apt_needs libvulkan1 mesa-vulkan-drivers ;;
	hdf5) apt_needs "$hdf5" ;;
	test)
		apt_needs libvulkan1 mesa-vulkan-drivers vulkan-validationlayers glslang-tools spirv-tools \
			libvulkan-dev gcc libc6-dev "$hdf5"
		swiftshader
		;;
	wheel) apt_needs python3 python3-hatchling gcc libc6-dev ;;
	python) apt_needs python3-pip python3-numpy python3-torch python3-pytest python3-scipy python3-h5py python3-silx python3-pyopencl pocl-opencl-icd ;;
	python-current) conda_needs python-current pip numpy "pytorch=*=cpu*" pytest scipy h5py silx-base pyopencl pocl ;;
	torch)
		apt_needs g++ # for torch.compile
		conda_needs torch pip numpy "pytorch=2.13=cpu*" pytest transformers
		conda_needs mmcv python=3.11 "pytorch=*=cpu*" "mmcv=2.2.0=cpu_py311*" "py-opencv=*=headless*" pip pytest onnx onnxruntime onnxscript
		;;
	zarr) conda_needs zarr zarr ome-zarr ;;
	astra) conda_needs astra pip astra-toolbox ;;
	lint) conda_needs lint golangci-lint=2.12 ruff mypy numpy ;;
	lavapipe) conda_needs lavapipe mesa-lavapipe ;;
	peers)
		apt_needs python3-silx python3-gpyfft python3-pyopencl pocl-opencl-icd
		swiftshader
		conda_needs peers silx-base pyopencl pocl astra-toolbox pyfftw scipy
		conda_needs peers-torch python=3.11 "pytorch=*=cpu*" "mmcv=2.2.0=cpu_py311*" "py-opencv=*=headless*" scipy
		;;
	reading)
		apt_needs "$hdf5"
		conda_needs reading h5py
		;;
	viewer) apt_needs libglfw3-dev libvulkan-dev gcc libc6-dev xvfb xdotool imagemagick ;;
	slurm) apt_needs slurmctld slurmd slurm-client munge ;;
	compilers)
		sysroot_needs compilers "$(dpkg --print-architecture)" \
			libvulkan1 mesa-vulkan-drivers mesa-drm-shim vulkan-validationlayers spirv-cross
		;;
	windows) wine ;;
	arm64)
		sysroot_needs qemu "$(dpkg --print-architecture)" qemu-user
		sysroot_needs arm64 arm64 libvulkan1 mesa-vulkan-drivers
		;;
	*) fail "unknown need '$need'" ;;
	esac
done
