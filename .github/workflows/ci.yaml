name: CI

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
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          # The upgrade tests build the released commits.
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - uses: actions/setup-go@v5
        with:
          go-version-file: libs/client-go/go.mod
          # The tests run as root, whose caches are not those that this would save.
          cache: false
      # The tests fetch their servers from conda-forge with it.
      - uses: mamba-org/setup-micromamba@v2
      # The tests with real Pods need root, and a user namespace in which they have all capabilities.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: sudo git config --system --add safe.directory "$PWD"
      - run: sudo env "PATH=$PATH" CI=true .ci/run
