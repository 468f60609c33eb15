"""YAML nodes become a Shot. Each module reads the keys that it is named after."""
