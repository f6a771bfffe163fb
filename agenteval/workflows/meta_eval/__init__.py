"""`meta-eval`: do the reviewers still catch what they should?"""
