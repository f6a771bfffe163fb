from atlas.catalogue.lookup import tile
from atlas.http.middleware import guarded


def test_a_missing_set_is_not_worth_retrying():
    status, headers, body = guarded(lambda name: tile({}, name, 3, 1, 1))("contours")
    assert (status, headers) == (404, {})
    assert body == {"code": "no_such_tile_set", "retryable": False}
