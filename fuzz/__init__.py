"""Search: the generator, targets, campaigns, the minimiser and the command line."""
