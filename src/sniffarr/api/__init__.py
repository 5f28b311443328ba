"""What the API port serves: RPCs, Torznab, the webhook and /api/v1."""
