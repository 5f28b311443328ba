"""The web UI: pages rendered from what the API says, with no authority of their own."""
