"""From a model and its layer values to the batches that are drawn."""
