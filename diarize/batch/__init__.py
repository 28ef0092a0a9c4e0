"""Many files at a time: finding them, checking them and writing tables."""
