"""Files, errors, hashes, random numbers and progress: what every other package builds on."""
