"""YAML as nodes that know their lines, and typed values from them."""
