"""Files, errors, hashes, random numbers and progress: what every other package builds on.

Every output goes through `files.replacing`, and every temporary folder through `scratch`, so that nothing is lost.
"""
