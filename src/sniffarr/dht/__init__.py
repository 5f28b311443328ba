"""A node of the BitTorrent DHT. `node.Node` is the protocol, with no I/O; `shell.Dht` runs it on a socket."""
