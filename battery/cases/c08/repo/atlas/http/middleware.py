from atlas.http.base import ApiError


def guarded(handler):
    def wrapper(request):
        try:
            return 200, {}, handler(request)
        except ApiError as error:
            again = error.wait is not None
            headers = {"Retry-After": str(error.wait)} if again else {}
            return error.status, headers, {"code": error.code, "retryable": again}

    return wrapper
