import re


def problem(fault):
    code = re.sub(r"(?<!^)(?=[A-Z])", "_", type(fault).__name__).upper()
    return {"code": code, "again": fault.again}
