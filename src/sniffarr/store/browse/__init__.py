"""What the catalogue pages read."""
