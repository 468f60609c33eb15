"""The built-in motion model: numbers fitted to many people by `vh_addon.fitting`, from which no take can be played."""
