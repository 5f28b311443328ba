"""The ConnectRPC services."""
