"""Pictures and sprite sheets of a scene."""
