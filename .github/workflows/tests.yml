# Runs the README's test command on each system. Only Linux has a Docker engine that can run the lab.
name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Build the lab's image
        if: runner.os == 'Linux'
        run: docker compose build --quiet
      - name: Test on Linux
        if: runner.os == 'Linux'
        run: ./run/test.sh --numprocesses=2 --dist=loadfile
      - name: Test on macOS
        if: runner.os == 'macOS'
        run: ./run/test.sh --numprocesses=2 --dist=loadfile -m "not cluster and not slow"
      - name: Test on Windows
        if: runner.os == 'Windows'
        shell: cmd
        run: run\test.cmd --numprocesses=2 --dist=loadfile -m "not cluster and not slow"
        env:
          # The launcher asks `py` first, which would otherwise choose the runner's newest Python.
          PY_PYTHON: ${{ matrix.python }}
