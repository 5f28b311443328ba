"""Where the index and the backlog meet: what Radarr and Sonarr know and want, and the releases that fit."""
