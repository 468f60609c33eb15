"""A Take becomes armatures, meshes, actions and instances.

An armature is kept while the hash of all that it was made from is the same (`animation/keys/bake_hash.py`). The rest is
built beside the last bake and swapped in through a journal, so that a failure or a cancel changes nothing.
"""
