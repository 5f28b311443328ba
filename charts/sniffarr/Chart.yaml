apiVersion: v2
name: sniffarr
description: A private BitTorrent DHT index and backlog searcher for Sonarr, Radarr and Prowlarr
type: application
# A release replaces both with the version in CHANGELOG.md.
version: 0.0.0
appVersion: latest
# Litestream runs as a native sidecar.
kubeVersion: ">=1.29.0-0"
