"""YAML as nodes that know their lines, and typed values from them. Nothing in a file is ever run."""
