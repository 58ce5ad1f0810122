#!/usr/bin/env bash
# Installs what is missing, with apt or Homebrew. Usage: deps.sh build | test | bench | linker | package | python
set -euo pipefail

apt_packages=()
brew_packages=()

has() { command -v "$1" >/dev/null; }
need() { # apt packages, Homebrew packages
  read -ra names <<<"$1" && apt_packages+=(${names[@]+"${names[@]}"})
  read -ra names <<<"$2" && brew_packages+=(${names[@]+"${names[@]}"})
}
has_chinese_font() {
  [ "$(uname)" = Darwin ] || compgen -G '/usr/share/fonts/*/*/NotoSansCJK*' >/dev/null || [ -n "$(fc-list :lang=zh 2>/dev/null)" ]
}
has_postgis() {
  compgen -G '/usr/share/postgresql/*/extension/postgis.control' >/dev/null ||
    { has pg_config && [ -e "$(pg_config --sharedir)/extension/postgis.control" ]; }
}

case "${1:-build}" in
build)
  has c++ || need g++ ""
  has pkg-config || need pkg-config pkgconf
  pkg-config --exists gdal geos proj hdf5 2>/dev/null ||
    need "libgdal-dev libgeos-dev libproj-dev libhdf5-dev" "gdal geos proj hdf5"
  has_chinese_font || need fonts-noto-cjk ""
  has go || { echo "Alidade needs Go $(sed -n "s/^go //p" go.mod) or later. Install it: https://go.dev/doc/install" >&2 && exit 1; }
  ;;
test)
  has ogrinfo || need gdal-bin gdal
  has_postgis || need "postgresql postgresql-postgis" postgis
  has npm || need "nodejs npm" node
  has chromium || need chromium chromium
  has nginx || [ -x /usr/sbin/nginx ] || need nginx-light nginx
  has pdftotext || need poppler-utils poppler
  has pgrep || need procps ""
  has bzip2 || need bzip2 ""
  has ncgen || need netcdf-bin netcdf
  has mdb-export || need mdbtools mdbtools
  has mapserv || need mapserver-bin mapserver
  ;;
bench)
  compgen -G '/usr/share/postgresql/*/extension/pgrouting.control' >/dev/null || need postgresql-pgrouting pgrouting
  ;;
linker)
  has mold || ! apt-cache show mold >/dev/null 2>&1 || need mold ""
  ;;
package)
  ! has dpkg || has dpkg-shlibdeps || need dpkg-dev ""
  ;;
python)
  python3 -c 'import ensurepip' 2>/dev/null || need python3-venv python
  ;;
*)
  echo "usage: $0 build | test | bench | linker | package | python" >&2
  exit 2
  ;;
esac

if has apt-get; then
  if [ ${#apt_packages[@]} -gt 0 ]; then
    sudo=()
    [ "$(id -u)" = 0 ] || sudo=(sudo)
    echo "Installing ${apt_packages[*]}" >&2
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${apt_packages[@]}" >/dev/null
  fi
elif has brew; then
  [ ${#brew_packages[@]} -eq 0 ] || brew install "${brew_packages[@]}"
elif [ ${#apt_packages[@]} -gt 0 ]; then
  echo "Neither apt nor Homebrew is here. Install your system's counterparts of: ${apt_packages[*]}" >&2
  exit 1
fi

# Debian 12 has Node 18, and the browser tests need 20. The Makefile puts this folder on the PATH.
if [ "${1:-}" = test ] && [ "$(node -p 'parseInt(process.versions.node)')" -lt 20 ]; then
  if has micromamba; then
    micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$PWD/.tools/node" nodejs=22
  else
    npm install --silent --global --prefix .tools/node node@22
  fi
fi
