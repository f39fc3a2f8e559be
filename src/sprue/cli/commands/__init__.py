"""The commands, one in each module. Each imports its work lazily, so that `--help` stays quick."""
