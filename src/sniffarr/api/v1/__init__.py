"""The JSON API for the owner: scripts, and the UI on their behalf."""
