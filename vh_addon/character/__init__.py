"""Characters as plain data: the canonical skeleton, rigs mapped to it, the mannequin and faces."""
