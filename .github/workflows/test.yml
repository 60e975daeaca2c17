name: test

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - run: sudo apt-get update && sudo apt-get install -y --no-install-recommends wine wine64 gcc-mingw-w64-x86-64-win32
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup update stable --no-self-update
      - run: .ci/run
        env:
          CHROMIUM: /usr/bin/google-chrome

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable --no-self-update
      # The integration tests assume Linux's tools and file names.
      - run: cargo test --locked --lib
      - run: cargo build --locked
      - run: PATH=$PWD/target/debug:$PATH .ci/first-use.sh
