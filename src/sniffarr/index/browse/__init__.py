"""The store as the catalogue pages show it. Nothing is classified or matched first."""
