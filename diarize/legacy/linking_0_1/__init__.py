"""The linking models of release 0.1.0, which compare texts in style spaces."""
