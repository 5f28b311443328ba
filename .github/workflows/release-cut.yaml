name: Cut a release

on:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yaml

  cut:
    needs: ci
    runs-on: ${{ vars.RUNNER || 'ubuntu-latest' }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          # A tag pushed with the automatic token would start no workflow.
          token: ${{ secrets.RELEASE_TOKEN || github.token }}
      - name: Tag the commit, if its newest version has no tag
        env:
          HAS_TOKEN: ${{ secrets.RELEASE_TOKEN != '' }}
        run: |
          tag=$(python3 scripts/release.py tag)
          [ -n "$tag" ] || exit 0
          [ "$HAS_TOKEN" = true ] || { echo "set the secret RELEASE_TOKEN to cut $tag" >&2; exit 1; }
          git push origin "HEAD:refs/tags/$tag"
