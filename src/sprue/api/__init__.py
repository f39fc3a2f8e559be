"""What the commands do, one operation a file."""
