"""What a bake stores in a .blend, and telling its data from the user's. Only marked data is ever removed."""
