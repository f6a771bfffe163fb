import hmac
import secrets

LENGTH = 16


def fresh_pepper():
    return secrets.token_bytes(32)


def derive(pepper, text):
    return hmac.new(pepper, text.encode(), "sha256").hexdigest()[:LENGTH]
