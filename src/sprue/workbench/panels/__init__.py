"""What the side panels show, as plain data. Nothing here changes anything."""
