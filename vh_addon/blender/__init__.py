"""Private. All that imports `bpy`: reading scenes, baking, rendering and the interface."""
