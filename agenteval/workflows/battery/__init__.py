"""`battery`: does an agent find grounded answers, and decline when it should?"""
