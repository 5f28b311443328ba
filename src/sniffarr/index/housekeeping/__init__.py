"""Keeps the database bounded: by age, by size, and by the room on its disk."""
