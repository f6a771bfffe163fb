from atlas.http.base import ApiError, Final, Settling


class CatalogueError(ApiError):
    status = 404
    wait = None


class NoSuchTileSet(CatalogueError):
    pass


class ZoomOutOfRange(CatalogueError):
    status = 400


class ReplicaError(Settling, CatalogueError):
    pass


class WithdrawnError(Final, CatalogueError):
    pass


class RetiredTileSet(WithdrawnError):
    pass


class StaleTileSet(ReplicaError):
    pass
