"""`diarize check`: any documents, a row for each file, and each test at its own rate."""
