"""Finding and loading skills, agents and instruction files, and hiding what no subject may see."""
