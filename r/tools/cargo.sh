#!/bin/sh
# Runs Cargo on the package's workspace. From an archive it keeps to CRAN's rules: it uses only the
# vendored crates and two cores, and writes nothing in the home folder. With NOT_CRAN=true, as in a
# checkout, Cargo works as it always does.
set -eu
rust=$(cd "$(dirname "$0")/../src/rust" && pwd)
PATH="$PATH:$HOME/.cargo/bin"

if ! { cargo --version && rustc --version; } >&2; then
  echo "rewardspan needs Rust. Install Cargo and rustc, as from https://rust-lang.org/tools/install" >&2
  exit 1
fi

if [ -f "$rust/vendor.tar.xz" ] && [ "${NOT_CRAN:-}" != true ]; then
  export CARGO_HOME="$rust/cargo" CARGO_NET_OFFLINE=true CARGO_BUILD_JOBS=2
  trap 'rm -rf "$rust/cargo"' EXIT
  mkdir -p "$CARGO_HOME"
  tar -xJf "$rust/vendor.tar.xz" -C "$CARGO_HOME"
  printf '%s\n' '[source.crates-io]' 'replace-with = "vendored"' \
    '[source.vendored]' 'directory = "cargo/vendor"' >"$CARGO_HOME/config.toml"
fi

cargo "$@" --locked --manifest-path "$rust/Cargo.toml" --package rewardspan-r
