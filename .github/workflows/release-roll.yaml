name: Roll a release

on:
  push:
    tags: ["v*"]
  # By hand it only builds.
  workflow_dispatch:

permissions:
  contents: write

jobs:
  roll:
    runs-on: ${{ vars.RUNNER || 'ubuntu-latest' }}
    env:
      REGISTRY: ${{ vars.REGISTRY }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - name: Read the version
        run: |
          tag=
          if [ "$GITHUB_EVENT_NAME" = push ]; then
            tag=$GITHUB_REF_NAME
            : "${REGISTRY:?set this variable to a host and an owner, such as registry.example.org/media}"
          fi
          version=$(python3 scripts/release.py version --tag "$tag")
          # An image's name is in lower case and has no scheme, whatever the forge's page shows.
          registry=$(echo "$REGISTRY" | tr '[:upper:]' '[:lower:]' | sed -E 's|^ *([a-z]+://)?||; s|[/ ]*$||')
          {
            echo "VERSION=$version"
            echo "HOST=${registry%%/*}"
            echo "IMAGE=${registry:+$registry/}sniffarr"
            echo "CHARTS=oci://$registry/charts"
          } >>"$GITHUB_ENV"

      - name: Build the image and the chart
        run: |
          docker build --tag "$IMAGE:$VERSION" \
            --label "org.opencontainers.image.version=$VERSION" \
            --label "org.opencontainers.image.revision=$GITHUB_SHA" \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .
          docker run --rm --read-only --network none "$IMAGE:$VERSION" -version
          python3 scripts/release.py chart "$IMAGE" dist

      - name: Push them
        if: github.event_name == 'push'
        env:
          REGISTRY_USER: ${{ vars.REGISTRY_USER || github.repository_owner }}
          REGISTRY_TOKEN: ${{ secrets.REGISTRY_TOKEN }}
        run: |
          printenv REGISTRY_TOKEN | docker login "$HOST" --username "$REGISTRY_USER" --password-stdin
          printenv REGISTRY_TOKEN | helm registry login "$HOST" --username "$REGISTRY_USER" --password-stdin
          docker push "$IMAGE:$VERSION"
          helm push "dist/sniffarr-$VERSION.tgz" "$CHARTS"

      # Last, so that nothing is announced that cannot be pulled, and a failed run can be repeated.
      - name: Create the release
        if: github.event_name == 'push'
        env:
          TOKEN: ${{ github.token }}
        run: |
          python3 scripts/release.py notes >dist/release.json
          curl --silent --show-error --fail-with-body "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/releases" \
            --header "Authorization: token $TOKEN" --header "Content-Type: application/json" \
            --data-binary @dist/release.json
