"""Models to and from bytes."""
