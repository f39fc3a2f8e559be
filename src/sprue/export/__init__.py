"""GLB and FBX scenes of placed instances."""
