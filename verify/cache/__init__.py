"""What `run` remembers between runs. Nothing in it is believed: the checker replays whatever is taken from it."""
