"""The Torznab indexer, for Prowlarr, Radarr and Sonarr."""
