- id: sprue-check
  name: sprue check
  description: Check descriptions, meshes and Lua files. Give the root in `args` if it is not the repository's.
  entry: sprue check
  language: python
  # One edited template or texture can break many models, so the whole tree is checked.
  pass_filenames: false
  files: (?i)(\.(fo3d|lua|fbx|x|obj|mtl|gltf|glb|vrm|bvh|bin|png|tga|dds|jpe?g|bmp|nnl)|sprue\.toml)$
