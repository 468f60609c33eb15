"""The JSON Schema of shot and behaviour files, for completion in editors. `vh check` has the last word."""
