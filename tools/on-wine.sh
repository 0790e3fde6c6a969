#!/usr/bin/env bash
# Runs a Windows program under Wine, with lavapipe as its Vulkan driver. It needs no display.
# usage: tools/on-wine.sh PROGRAM.exe [ARGUMENT...]
#
# WINEPREFIX names the folder of Wine's C: drive. A new one takes some seconds and 800 MB to fill.
set -euo pipefail

"$(dirname "$0")/setup.sh" windows
root=${SCORIA_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/scoria}/wine
unset DISPLAY WAYLAND_DISPLAY SCORIA_DEVICE
export WINEPREFIX=${WINEPREFIX:-$root/prefix} WINEDEBUG=${WINEDEBUG:--all}
# No downloads, no entries in the user's menus, and no search for a display.
export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winewayland.drv='
export VK_DRIVER_FILES=$root/usr/share/vulkan/icd.d/lvp_icd.json VK_LOADER_LAYERS_DISABLE='~implicit~'
export LC_ALL=C.UTF-8 # for file names
exec "$root/usr/lib/wine/wine64" "$@"
