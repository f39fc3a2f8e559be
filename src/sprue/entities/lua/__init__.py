"""Runs Lua in a sandbox, finds declarations in Lua text, and writes values as Lua text."""
