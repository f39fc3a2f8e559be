"""Lua itself: running it contained, finding things in its text, and spelling values in it."""
