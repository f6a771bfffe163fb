import json
import sys

from invoicing.lines import line

if __name__ == "__main__":
    json.dump([line(each) for each in json.load(sys.stdin)], sys.stdout)
