"""How many peers releases and works have, and the tops that follow."""
