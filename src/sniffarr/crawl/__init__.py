"""`-sniff` and `-fetch`: from the DHT and its peers to the ingest API."""
