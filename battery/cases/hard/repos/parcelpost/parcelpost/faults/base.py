class Fault(Exception):
    status = 400
    again = False


class Final(Fault):
    status = 422


class Passing(Fault):
    """The same request may be sent again, and can succeed with nothing changed."""

    status = 503
    again = True
