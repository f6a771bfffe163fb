"""`acceptance`: can this spec's success be measured?"""
