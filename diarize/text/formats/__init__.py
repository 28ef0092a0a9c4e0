"""A reader for each file format. Each has `parse(data: bytes) -> SourceText`."""
