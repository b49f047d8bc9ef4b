name: test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Allow bubblewrap its user namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  versions:
    name: ${{ matrix.name }} versions
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: newest, python: "3.x", resolution: highest }
          - { name: lowest, python: "3.11", resolution: lowest-direct }
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: sudo apt-get update && sudo apt-get install -y bubblewrap
      - name: Allow bubblewrap its user namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: python -m pip install uv
      - run: uv pip install --system --resolution ${{ matrix.resolution }} --editable .
      - run: uv pip install --system --editable ".[test]"
      - run: pytest -n auto --dist loadscope

  quick:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-latest, macos-latest]
        python: ["3.11", "3.14"] # the oldest and the newest
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install --constraint .ci/constraints.txt --editable ".[test]"
      - run: ruff check
      - run: ruff format --check
      - run: mypy
      - run: pytest -m quick
      - name: The guard, which is all the isolation that Windows and macOS have
        run: pytest tests/grading/test_guard.py
