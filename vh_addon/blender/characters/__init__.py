"""Reading characters and clips, and the light copies of them that agents share.

A character is read in a temp scene, so that its source is not changed, and copied into plain bones and meshes. A part
that a frozen mesh cannot replace (deform_checks.py tries it in a pose) stays live, and each agent gets a copy. Its
drivers read hidden proxies of the source's bones where the light armature cannot answer them.
"""
