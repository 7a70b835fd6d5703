#!/usr/bin/env bash
# Installs what is missing, builds build/pathyard and its baker, and runs its demo.
set -euo pipefail
cd "$(dirname "$0")/.."

deploy/install-packages.sh build
echo "Building build/pathyard"
cmake -S . -B build -DCMAKE_BUILD_TYPE=Release >/dev/null
cmake --build build --parallel "$(nproc)" >/dev/null
echo
build/pathyard demo
