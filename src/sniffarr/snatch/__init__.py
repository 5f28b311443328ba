"""The -snatch worker: leases a run, picks from the app's wanted list, and has the app search."""
