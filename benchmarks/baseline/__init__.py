"""Compare the working tree with an earlier revision: its pictures, its exports and its speed.

Both versions are driven through the promised commands and API alone, so the same script suits any release.
"""
