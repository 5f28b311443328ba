"""`-probe-dir`: the only part of the program that downloads and uploads content."""
