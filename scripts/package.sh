#!/usr/bin/env bash
# Builds a tarball into bin/, and a .deb where there is dpkg. Both need the GDAL, GEOS and PROJ of the system that built them.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/deps.sh package
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
usr=$work/debian/alidade/usr
mkdir -p bin "$usr"/{bin,share/{doc/alidade,bash-completion/completions,zsh/vendor-completions,fish/vendor_completions.d}}

go build -o "$usr/bin/alidade" ./cmd/alidade
strip "$usr/bin/alidade"
"$usr/bin/alidade" completion bash >"$usr/share/bash-completion/completions/alidade"
"$usr/bin/alidade" completion zsh >"$usr/share/zsh/vendor-completions/_alidade"
"$usr/bin/alidade" completion fish >"$usr/share/fish/vendor_completions.d/alidade.fish"
cp -R README.md README.zh.md CHANGELOG.md LICENSE docs "$usr/share/doc/alidade/"
chmod -R u=rwX,go=rX "$work/debian"
version=$("$usr/bin/alidade" --version | awk '{print $NF}')

name=alidade-$version-$(go env GOOS)-$(go env GOARCH)
cp -R "$usr" "$work/$name"
tar -C "$work" -czf "bin/$name.tar.gz" "$name"
echo "bin/$name.tar.gz"

command -v dpkg-deb >/dev/null || exit 0
echo "Source: alidade" >"$work/debian/control"
libraries=$(cd "$work" && dpkg-shlibdeps -O "$usr/bin/alidade" 2>/dev/null | sed 's/^shlibs:Depends=//')
architecture=$(dpkg --print-architecture)
mkdir -m 755 "$work/debian/alidade/DEBIAN"
cat >"$work/debian/alidade/DEBIAN/control" <<CONTROL
Package: alidade
Version: $version
Architecture: $architecture
Maintainer: The Alidade project
Installed-Size: $(du -sk "$usr" | cut -f1)
Depends: $libraries, ca-certificates
Recommends: fonts-noto-cjk, mdbtools
Section: science
Priority: optional
Description: GIS that AI agents can operate and people can check
 An MCP server, a chat assistant, a web workbench and a command line over
 one set of tools, for geodatabases, shapefiles, rasters, tables and PostGIS.
CONTROL
dpkg-deb --root-owner-group -Zzstd --build "$work/debian/alidade" "bin/alidade_${version}_$architecture.deb" >/dev/null
echo "bin/alidade_${version}_$architecture.deb"
