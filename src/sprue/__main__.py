"""`python -m sprue` is the `sprue` command."""

from sprue.cli import main

if __name__ == "__main__":
    main()
