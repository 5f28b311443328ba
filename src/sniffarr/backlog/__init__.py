"""The backlog searcher's side in -api: what to snatch when, and what it may spend."""
