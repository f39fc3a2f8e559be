"""Builds the data of the side panels, and changes nothing."""
