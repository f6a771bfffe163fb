from collections import Counter


def shares(labels):
    counts = Counter(labels)
    return {label: count / counts.total() for label, count in counts.most_common()}
