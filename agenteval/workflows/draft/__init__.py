"""`draft`: find the subjects, have a model write cases, check them, pilot them, and write what is left."""
