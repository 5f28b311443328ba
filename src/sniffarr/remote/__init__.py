"""One small typed client per outside service."""
