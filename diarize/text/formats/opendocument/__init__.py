"""Reading OpenDocument text (.odt)."""
