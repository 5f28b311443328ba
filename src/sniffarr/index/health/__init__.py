"""Why nothing is arriving: what crawlers and outside services report, and what follows from it."""
