"""`outcome`: did the work meet its spec?"""
