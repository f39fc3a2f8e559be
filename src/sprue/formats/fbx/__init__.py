"""Reads binary and ASCII FBX, with ufbx in a child process."""
