"""One module for each page of the catalogue."""
