"""The calls behind the commands. They take values, return values and print nothing."""
