"""Group whole documents by author."""
