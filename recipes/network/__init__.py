"""Train the network: its sentence encoder, its backgrounds, and then its two heads."""
