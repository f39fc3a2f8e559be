"""Diagnostics and the rule table, settings, the resource tree, enums and limits."""
