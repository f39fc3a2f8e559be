"""Sorts a folder of downloaded files into bodies and what they can wear, and writes that as a project.

`reading` opens the files, `inventory` sorts them, `wardrobe` finds what each body wears and where,
`numbering` names the layers and their values, and `texts` writes the descriptions and `sprue.toml`.
`plan` takes those steps in order, with the user's `corrections`, and writes nothing to disk.
"""
