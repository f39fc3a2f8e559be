"""Pure functions that edit clips and their channels."""
