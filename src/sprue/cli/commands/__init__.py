"""The commands, each in a module of its name. They import their work lazily, so that `--help` stays quick."""
