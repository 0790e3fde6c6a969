#!/usr/bin/env bash
# Packs the program, the tests that need no Go toolchain, and the peer scripts into dist/scoria-bundle.tar.gz.
set -euo pipefail
cd "$(dirname "$0")/.."
export CGO_ENABLED=0

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
bundle=$work/scoria-bundle
mkdir -p "$bundle/peers" dist

go build -trimpath -ldflags=-s -o "$bundle/scoria" ./cmd/scoria
for package in engine ops/{array,attention,fft,graphcache,interp,tomo} pipeline recon tests; do
	go test -c -trimpath -ldflags=-s -o "$bundle/tests/$package/test" "./$package"
	[ ! -d "$package/testdata" ] || cp -r "$package/testdata" "$bundle/tests/$package/"
done
cp tools/peers/*.py "$bundle/peers/"
cp tools/bundle-run.sh "$bundle/run.sh"
cp LICENSE "$bundle/"
tar -C "$work" -czf dist/scoria-bundle.tar.gz scoria-bundle
echo dist/scoria-bundle.tar.gz
