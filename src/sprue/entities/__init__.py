"""The data tree, and Models, Objects and Entities defined in Lua."""
