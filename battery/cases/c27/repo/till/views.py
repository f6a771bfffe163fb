from till import acquirer

KNOWN_CODES = {
    "AMOUNT_TOO_HIGH",
    "AUTHORISATION_EXPIRED",
    "CAPTURE_PENDING",
    "CARD_BLOCKED",
}


def post_capture(body):
    if body["cents"] <= 0:
        return 400, {"code": "BAD_AMOUNT"}
    try:
        receipt = acquirer.capture(body["authorisation"], body["cents"])
    except acquirer.AcquirerError as error:
        return 402, {"code": error.code if error.code in KNOWN_CODES else "OTHER"}
    return 201, {"receipt": receipt}
