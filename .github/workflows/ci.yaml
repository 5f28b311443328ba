name: CI

on:
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  check:
    runs-on: ${{ vars.RUNNER || 'ubuntu-latest' }}
    timeout-minutes: 30
    container:
      image: ${{ vars.CI_IMAGE || 'mambaorg/micromamba:debian12' }}
      # The tests make network namespaces, which an ordinary container forbids.
      options: --user root --privileged
    steps:
      # Forgejo runs actions with the container's own Node.js.
      - run: apt-get update -qq && apt-get install -y -qq --no-install-recommends git make nodejs python3-venv
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      # The runner's user owns the checkout.
      - run: git config --global --add safe.directory "$PWD"
      - run: python3 scripts/release.py check
      - run: bash .ci/run
