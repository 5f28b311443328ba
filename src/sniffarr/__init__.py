"""A private index of the BitTorrent DHT, joined to a backlog searcher."""
