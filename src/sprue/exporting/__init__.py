"""Joins the rigs of a scene into one asset, which the glTF and FBX writers can save."""
