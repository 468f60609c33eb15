"""The operators of `bpy.ops.vh`."""
