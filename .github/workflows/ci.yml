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
