#!/usr/bin/env bash
# Installs whichever Debian packages are missing, and says which.
# Usage: install-packages.sh [build | package | test | all]
set -euo pipefail

packages=(gcc libc6-dev make cmake pkg-config redis-server libhiredis-dev libssl-dev libyaml-dev
  libjansson-dev libxxhash-dev libzstd-dev libpng-dev libmicrohttpd-dev libexpat1-dev zlib1g-dev)
packages+=(g++ rapidjson-dev libfast-float-dev)
packages+=(librecast-dev libassimp-dev) # for pathyard-bake alone
purpose=${1:-build}
if [[ $purpose == package || $purpose == all ]]; then
  packages+=(dpkg-dev file)
fi
if [[ $purpose == test || $purpose == all ]]; then
  packages+=(libcmocka-dev openssl python3-pytest python3-redis python3-jsonschema)
fi
if [[ $purpose == all ]]; then
  packages+=(libtcod-dev clang clang-format clang-tidy libclang-rt-dev shellcheck black flake8)
  packages+=(nodejs node-redis eslint mypy python3-typeshed man-db zsh fish)
  packages+=(chromium chromium-driver python3-selenium fonts-dejavu-core)
fi

if ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian. Make sure that you have the equivalents of: ${packages[*]}"
  exit 0
fi

missing=()
for package in "${packages[@]}"; do
  if [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
    missing+=("$package")
  fi
done
if ((${#missing[@]} == 0)); then
  exit 0
fi

echo "Installing missing packages: ${missing[*]}"
as_root=(env DEBIAN_FRONTEND=noninteractive)
if ((EUID != 0)); then
  as_root=(sudo "${as_root[@]}")
fi
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
