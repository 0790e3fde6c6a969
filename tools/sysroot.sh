#!/usr/bin/env bash
# Unpacks packages of Debian 13, and all that they depend on, into a folder. It needs no root, runs none of their
# scripts, and leaves the system's own packages and lists alone. The folder appears whole or not at all.
# usage: tools/sysroot.sh FOLDER ARCHITECTURE PACKAGE...
set -euo pipefail

root=$(realpath -m "$1")
shift
wanted=$*
architecture=$1
shift

mkdir -p "$(dirname "$root")"
exec {lock}>"$root.lock"
flock "$lock"
[ "$(cat "$root/.packages" 2>/dev/null)" != "$wanted" ] || exit 0

work=$root.partial
rm -rf "$work"
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/{lists/partial,cache/archives/partial,none,root}

# The system's own Debian mirror, if it has one. Its proxies and credentials apply as well.
# shellcheck disable=SC2016 # apt expands these
mirror=$(apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' 'Component: main' |
	awk '$1 ~ /^(bullseye|bookworm|trixie|forky|sid)$/ && !found++ { print $2 }')
keyring=/usr/share/keyrings/debian-archive-keyring.gpg
echo "deb [signed-by=$keyring] ${mirror:-http://deb.debian.org/debian} trixie main" >"$work/sources.list"
touch "$work/status"
cat >"$work/apt.conf" <<CONF
#clear APT::Architectures;
#clear APT::Default-Release;
#clear APT::Update;
#clear Acquire::IndexTargets::deb::DEP-11;
#clear Acquire::IndexTargets::deb::DEP-11-icons-small;
#clear Acquire::IndexTargets::deb::DEP-11-icons;
APT::Architecture "$architecture";
APT::Architectures "$architecture";
APT::Sandbox::User "$(id -un)";
Acquire::Languages "none";
Acquire::Retries "3";
Dir::Cache "$work/cache";
Dir::Etc::Preferences "$work/none/preferences";
Dir::Etc::PreferencesParts "$work/none";
Dir::Etc::SourceList "$work/sources.list";
Dir::Etc::SourceParts "$work/none";
Dir::State::Lists "$work/lists";
Dir::State::extended_states "$work/extended_states";
Dir::State::status "$work/status";
CONF
apt-get -c "$work/apt.conf" -qq --error-on=any update
apt-get -c "$work/apt.conf" -qq --download-only --no-install-recommends install "$@"

for package in "$work"/cache/archives/*.deb; do
	dpkg-deb --extract "$package" "$work/root"
	dpkg-deb --show "$package" >>"$work/root/.versions"
done
[ -e "$work/root/lib" ] || ln -s usr/lib "$work/root/lib"
echo "$wanted" >"$work/root/.packages"
[ ! -e "$root" ] || mv "$root" "$work/old"
mv "$work/root" "$root"
