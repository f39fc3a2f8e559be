"""A source tree that is being edited: unsaved text, and what is baked from it."""
