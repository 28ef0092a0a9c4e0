"""A class's submissions, tested together: reading them, the tests, and the report."""
