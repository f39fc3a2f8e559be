"""What a mesh, description, pack or visibility file holds."""
