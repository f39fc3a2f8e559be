"""From a model and its layer values to what is drawn: `compose`, `meshes`, `passes`, then `batching`.

Each step is a pure function of immutable data, and `cache.OutfitCache` runs them and keeps their results.
"""
