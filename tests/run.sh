#!/usr/bin/env bash
# Installs what is missing, and runs the unit and integration tests. With `all`, it also runs the
# linters, sanitizers, fuzzers and browser.
# Usage: run.sh [all | STAGE...]    where a STAGE is test, lint, extra, address, thread or fuzz
set -euo pipefail
cd "$(dirname "$0")/.."

builds=${PATHYARD_BUILDS:-build-tests}
folders=(bake config deploy maps queue sdk service tests workers)
lightly_optimised=(-DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS=-O1 -DCMAKE_CXX_FLAGS=-O1)

configure() {
  cmake -S . -B "$builds/$1" -DPATHYARD_TESTS=ON -DPATHYARD_WERROR=ON \
    -DCMAKE_RULE_MESSAGES=OFF -DCMAKE_TARGET_MESSAGES=OFF "${@:2}" >/dev/null
}

build() {
  configure "$@"
  cmake --build "$builds/$1" --parallel "$(nproc)"
}

run_tests() {
  ctest --test-dir "$builds/$1" --parallel "$(nproc)" --output-on-failure --no-tests=error "${@:2}"
}

lint_javascript() {
  NODE_PATH=/usr/share/nodejs eslint --format unix --no-eslintrc --env es6 \
    --parser-options ecmaVersion:2020 \
    --rule '{no-undef: 2, no-unused-vars: 2, eqeqeq: 2, semi: 2, prefer-const: 2}' "$@"
}

stage_lint() {
  configure release -DPATHYARD_BENCH=ON
  find "${folders[@]}" \( -name '*.[ch]' -o -name '*.cpp' \) -print0 | xargs -0 clang-format --dry-run --Werror
  find "${folders[@]}" -name '*.sh' -print0 | xargs -0 shellcheck .ci/run
  /usr/bin/python3 tests/lint/layers.py
  black --quiet --check --diff --line-length 100 tests sdk
  flake8 --max-line-length 100 --extend-ignore E203 tests sdk
  mypy --strict --cache-dir /dev/null sdk/examples/planner.py
  lint_javascript --env node sdk/examples/shard.js
  lint_javascript --env browser --parser-options sourceType:module service/inspector/page
  # clang-tidy counts the warnings that it hides in system headers; those lines are dropped.
  find "${folders[@]}" \( -name '*.c' -o -name '*.cpp' \) -print0 |
    xargs -0 -n 1 -P "$(nproc)" clang-tidy --quiet -p "$builds/release" 2>&1 |
    sed '/ warnings\? generated\.$/d'
}

stage_test() {
  build release
  # Without a sanitizer, the integration tests spend about half of their time waiting.
  PATHYARD_DATA_STRIDE=${PATHYARD_DATA_STRIDE:-10} run_tests release --label-exclude extra \
    --parallel "$((2 * $(nproc)))"
}

stage_extra() {
  build release -DPATHYARD_BENCH=ON
  run_tests release --label-regex extra
}

stage_address() {
  build address -DPATHYARD_SANITIZE=address,undefined "${lightly_optimised[@]}"
  PATHYARD_DATA_STRIDE=50 PATHYARD_SEED_STRIDE=3 run_tests address \
    --exclude-regex 'package|standalone|engine_only'
}

stage_thread() {
  build thread -DPATHYARD_SANITIZE=thread "${lightly_optimised[@]}"
  # These check one answer at a time against a model, which is slow here and finds no races.
  local models='rules|agreement|tiled|ldtk|maps|true_positions|mixtures|radius|world_edits'
  models+='|floor|any_angle|bake|mesh_files|levels|heights|ground_shapes|steer_routes|hex_steering'
  TSAN_OPTIONS=halt_on_error=1 PATHYARD_SEED_STRIDE=5 run_tests thread \
    --label-regex 'threads|integration' --exclude-regex "package|standalone|engine_only|size|$models"
}

stage_fuzz() {
  build fuzz -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ -DPATHYARD_FUZZ=ON \
    -DPATHYARD_SANITIZE=address,undefined "${lightly_optimised[@]}"
  run_tests fuzz
}

case "$*" in
"") set -- test ;;
all) set -- lint test extra address thread fuzz ;;
esac
for stage in "$@"; do
  if [[ $(type -t "stage_$stage") != function ]]; then
    echo "Usage: tests/run.sh [all | test lint extra address thread fuzz]" >&2
    exit 2
  fi
done
deploy/install-packages.sh "$([[ $* == test ]] && echo test || echo all)"

# The sanitizers of GCC 12 and Clang 14 cannot start where addresses are randomised widely.
if [[ -z ${PATHYARD_FIXED_ADDRESSES:-} ]] && setarch --addr-no-randomize true 2>/dev/null; then
  PATHYARD_FIXED_ADDRESSES=1 exec setarch --addr-no-randomize tests/run.sh "$@"
fi

for stage in "$@"; do
  echo "== $stage"
  "stage_$stage"
done
echo "All passed: $*"
