#!/usr/bin/env bash
# Checks and times Scoria on this machine's device. SCORIA_DEVICE picks one, and SCALE multiplies the workloads.
# usage: run.sh selftest|test|bench|peers...
set -uo pipefail
SCORIA_SHARED=$(realpath -m "${SCORIA_SHARED:-$(dirname "$0")/../shared}")
export SCORIA_SHARED
cd "$(dirname "$0")" || exit
status=0

run_tests() {
	export SCORIA_TEST_DEVICE=${SCORIA_DEVICE:-0}
	while read -r program; do
		echo "== ${program%/test}"
		# Those that are left out read the repository's sources.
		(cd "${program%/test}" && ./test -test.skip 'APIOf|KernelGuide|Registry|Docs' </dev/null) || status=1
	done < <(find tests -type f -name test | sort)
}

for step in "${@:-help}"; do
	case $step in
	selftest) ./scoria selftest || status=1 ;;
	test) run_tests ;;
	bench) ./scoria bench --variant all --scale "${SCALE:-16}" || status=1 ;;
	peers) python3 peers/compare.py --scoria ./scoria --scale "${SCALE:-16}" || status=1 ;;
	*) echo "usage: $0 selftest|test|bench|peers..." >&2 && exit 2 ;;
	esac
done
exit $status
