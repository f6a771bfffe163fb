"""How often the shipped A/B verdicts are right, on subjects whose true rates are known: `make simulate`."""
