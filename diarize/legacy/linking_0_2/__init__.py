"""What the linking models of release 0.2.0 need: small networks over a comparison's measures."""
