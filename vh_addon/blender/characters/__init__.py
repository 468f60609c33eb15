"""Reading characters and clips, and the light copies of them that agents share."""
