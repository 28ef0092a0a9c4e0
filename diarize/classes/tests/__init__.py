"""The tests that a class is put through. Each is one module, listed in `judging.TESTS`."""
