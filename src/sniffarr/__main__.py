"""`python -m sniffarr`."""

from sniffarr.cli.main import main

if __name__ == "__main__":
    main()
