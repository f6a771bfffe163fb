"""The judge: prompt, call, verify, repair."""
