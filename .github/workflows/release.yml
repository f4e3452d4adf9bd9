# A tag such as v0.2.0 builds wheels and archives, tries each wheel, and publishes them.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-latest, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.10"
      - name: The tag names this version
        if: github.ref_type == 'tag'
        run: grep -qx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - name: Build the archive
        env:
          NAME: sparkwhy-${{ matrix.target }}
        run: |
          rustup update stable
          cargo build --release --locked
          mkdir -p "$NAME/completions" dist
          cp target/release/sparkwhy LICENSE README.md "$NAME"
          "$NAME/sparkwhy" man -o "$NAME/man1"
          for shell in bash zsh fish; do
            "$NAME/sparkwhy" completions "$shell" > "$NAME/completions/sparkwhy.$shell"
          done
          tar czf "dist/$NAME.tar.gz" "$NAME"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: 2_28
          args: --release --out dist
      - name: The wheel does the main job
        run: |
          pip install --no-index dist/*.whl
          sparkwhy lab/recordings/skewed-join | grep skewed-join
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Release on GitHub
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          gh release create "$GITHUB_REF_NAME" --generate-notes dist/*
          rm dist/*.tar.gz
      - uses: pypa/gh-action-pypi-publish@release/v1
