# Makes a wheel and a plain archive for each system, and attaches them to a draft release.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: "1.95"
          manylinux: "2_28"
          args: --release --out wheels
      - name: Try the wheel
        run: |
          python -m pip install --no-index wheels/*.whl
          noughts new python "$RUNNER_TEMP/mybot"
          noughts check "$RUNNER_TEMP/mybot"
      - name: Make the archive from the wheel's binary
        run: |
          mkdir dist "noughts-$TARGET"
          cp wheels/*.whl dist
          python -m zipfile --extract wheels/*.whl unpacked
          install -m 755 unpacked/*.data/scripts/* "noughts-$TARGET"
          cp -R README.md protocol.md docs "noughts-$TARGET"
          if [[ $TARGET == *windows* ]]; then
            python -m zipfile --create "dist/noughts-$TARGET.zip" "noughts-$TARGET"
          else
            tar -czf "dist/noughts-$TARGET.tar.gz" "noughts-$TARGET"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  draft:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY" --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
