"""A theorem about a transformer, applied to a table. Nothing here knows what the theorem says."""
