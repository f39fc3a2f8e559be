name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm # Debian's own Chromium and Blender, which .ci/run installs
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run
  other-systems: # These jobs have not run yet: see docs/verification.md
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      PYTHONUTF8: "1" # The tests' own files are UTF-8. Those of code pages choose their own.
    steps:
      - run: git config --global core.autocrlf false # Tests count the bytes of their files.
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: python dev.py test # What needs Blender, Chromium or an npm package skips here.
  install: # What a user gets from pip with no compiler. These jobs have not run yet either.
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
        python: ["3.11", "3.14", "3.15"]
        include:
          - { os: macos-15-intel, python: "3.13" }
          - { os: windows-11-arm, python: "3.13" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: "python -m pip install --only-binary :all: ."
      - run: sprue demo
      - run: sprue sprites demo/hero.fo3d --anim Unarmed:Wave --once "*" -o sheets
