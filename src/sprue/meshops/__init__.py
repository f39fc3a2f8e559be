"""Pure functions that edit meshes and their hierarchies."""
