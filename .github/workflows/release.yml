name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  build:
    name: Binary and wheel for ${{ matrix.target }}
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { system: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { system: macos-15-intel, target: x86_64-apple-darwin }
          - { system: macos-15, target: aarch64-apple-darwin }
          - { system: windows-2025, target: x86_64-pc-windows-msvc }
          - { system: windows-11-arm, target: aarch64-pc-windows-msvc }
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - run: mkdir dist

      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
          manylinux: "2_28"
          # A Linux binary needs a C library as new as the one that built it, so it is built in the
          # wheel's container, whose library is old.
          before-script-linux: cargo install --locked --path crates/rewardspan --root staged
          args: --release --out dist --target-dir target/wheel

      - name: Build the binary
        if: runner.os != 'Linux'
        run: cargo install --locked --path crates/rewardspan --target "$TARGET" --root staged

      - name: Pack the binary, and check that its version is the tag's
        run: |
          name=rewardspan-$GITHUB_REF_NAME-$TARGET
          test "$(staged/bin/rewardspan --version)" = "rewardspan ${GITHUB_REF_NAME#v}"
          cp -R staged/bin "$name"
          cp LICENSE README.md CHANGELOG.md "$name"
          if [ "$RUNNER_OS" = Windows ]; then
            python -m zipfile --create "dist/$name.zip" "$name"
          else
            tar --create --gzip --file "dist/$name.tar.gz" "$name"
          fi

      - name: Try the wheel
        run: |
          python -m pip install dist/*.whl
          rewardspan generate dag --out dag.csv
          python -c 'import rewardspan; assert rewardspan.audit("dag.csv").agree'

      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  r:
    name: R source package
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: .ci/r
      - name: Build it from its vendored crates alone
        run: R CMD INSTALL --library="$(mktemp -d)" target/r/rewardspan_*.tar.gz
      - name: Take the archive, whose version must be the tag's
        run: mkdir dist && cp "target/r/rewardspan_${GITHUB_REF_NAME#v}.tar.gz" dist
      - uses: actions/upload-artifact@v7
        with:
          name: r
          path: dist
          if-no-files-found: error

  publish:
    name: Attach them to a release
    needs: [build, r]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: |
          sha256sum rewardspan* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes rewardspan* SHA256SUMS
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
