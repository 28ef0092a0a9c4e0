"""Reading Word documents (.docx)."""
