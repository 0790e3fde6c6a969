#!/usr/bin/env bash
# Packs the program, the tests that need no Go toolchain, the Python package and the peer scripts into
# dist/scoria-bundle.tar.gz.
set -euo pipefail
cd "$(dirname "$0")/.."
export CGO_ENABLED=0

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
bundle=$work/scoria-bundle
mkdir -p "$bundle/peers" dist

go build -trimpath -ldflags=-s -o "$bundle/scoria" ./cmd/scoria
for package in engine ops/{array,attention,fft,graphcache,interp,points,tomo} pipeline recon tests; do
	go test -c -trimpath -ldflags=-s -o "$bundle/tests/$package/test" "./$package"
	[ ! -d "$package/testdata" ] || cp -r "$package/testdata" "$bundle/tests/$package/"
done
cp tools/peers/*.py "$bundle/peers/"
# The peers take turns with the Python package, whose library needs a C compiler for the other machine.
if [ "$(go env GOOS GOARCH)" = "$(go env GOHOSTOS GOHOSTARCH)" ] || [ -n "${CC:-}" ]; then
	tools/setup.sh wheel
	/usr/bin/python3 -m hatchling build -t wheel -d "$work"
	/usr/bin/python3 -m zipfile -e "$work"/scoria-*.whl "$bundle/peers"
	rm -r "$bundle"/peers/scoria-*.data # a second copy of the program
else
	echo "bundle: without CC, a cross compiler, the Python package is left out, and 'run.sh peers' needs it" >&2
fi
cp tools/bundle-run.sh "$bundle/run.sh"
cp LICENSE "$bundle/"
tar -C "$work" -czf dist/scoria-bundle.tar.gz scoria-bundle
echo dist/scoria-bundle.tar.gz
