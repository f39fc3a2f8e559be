"""Live models: composition, batches, the timeline, instances and crowds."""
