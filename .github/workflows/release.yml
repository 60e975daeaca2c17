# A tag such as v0.2.0 makes a draft release with every package. Nothing goes to a registry.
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
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup update stable --no-self-update
      - run: pip install "maturin[zig]==1.*" "wheel==0.*"
      - run: python packaging/build.py
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.os }}
          path: dist

  draft:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v7
        with:
          path: parts
      - run: packaging/vscode/pack.sh
      - name: Gather the packages, and draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          for part in parts/*; do cp "$part"/git* dist; done
          python3 packaging/build.py --gather
          cd dist
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*
