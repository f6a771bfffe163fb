import re


class ApiError(Exception):
    status = 500
    wait = None

    def __init_subclass__(cls, **kwargs):
        super().__init_subclass__(**kwargs)
        cls.code = re.sub(r"(?<!^)(?=[A-Z])", "_", cls.__name__).lower()


class Final:
    status = 410
    wait = None


class Settling:
    status = 503
    wait = 2
