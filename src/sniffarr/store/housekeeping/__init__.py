"""What keeps the database bounded."""
