"""The SQL of grabs, wanted lists, finds and pushes."""
