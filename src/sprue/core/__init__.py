"""What every package may use: diagnostics, settings, the resource tree, text, the disk cache and limits."""
