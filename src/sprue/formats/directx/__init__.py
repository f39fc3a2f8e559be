"""Reads DirectX `.x` files: text or binary, plain or compressed. Z is mirrored, to make them right-handed."""
