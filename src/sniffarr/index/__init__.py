"""The index: queue, ingest, classification, works, popularity, search and housekeeping."""
