"""A source tree that is being edited: its drafts, their history, and what is loaded from them."""
