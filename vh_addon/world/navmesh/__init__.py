"""The walkable floor: cells, walls, and regions joined by portals."""
