"""The mixer, which plays clips on rows of one rig, and the packed data that it reads."""
