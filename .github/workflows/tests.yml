# Not yet run on GitHub: kbc has been tested on Linux alone.
name: Tests
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    env:
      KBC_TEST_NPM: ${{ github.workspace }}/.venv-npm
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install -e ".[dev]"
      - run: npm install --no-audit --no-fund --prefix .venv-npm "@modelcontextprotocol/sdk@1"
      - run: python -m pytest -q -n auto
