"""A loopback swarm and stand-in services, for the demo, tests and benchmarks."""
