"""`runs`: the stored runs, listed, totalled and pruned."""
