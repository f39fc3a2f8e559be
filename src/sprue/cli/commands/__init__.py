"""One module a command. Each imports its work lazily, so that `--help` stays quick."""
