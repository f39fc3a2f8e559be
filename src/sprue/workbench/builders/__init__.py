"""The Model builder and the Object builder. They edit Lua text, and read what they show back from it."""
