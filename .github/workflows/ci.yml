name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    # Debian, because Ubuntu has Chromium only as a snap.
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: rustup component add clippy rustfmt
      - run: .ci/run
      - run: .ci/install
      - uses: actions/upload-artifact@v4
        with:
          name: deb
          path: target/mealybug_*.deb

  others:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --component clippy --no-self-update
      - run: rustup default 1.95
      - run: cargo clippy --locked --all-targets -- -D warnings
      - run: cargo test --locked
      - run: cargo install --locked --path .
      - run: mealybug complete sessions/vending-machine.mbug --session Compact
