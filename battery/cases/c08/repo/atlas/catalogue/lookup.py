from atlas.catalogue import errors


def tile(catalogue, name, zoom, x, y):
    tile_set = catalogue.get(name)
    if tile_set is None:
        raise errors.NoSuchTileSet(name)
    if tile_set.retired:
        raise errors.RetiredTileSet(name)
    if tile_set.local_version < tile_set.published_version:
        tile_set.start_copy()
        raise errors.StaleTileSet(name)
    if not 0 <= zoom <= tile_set.max_zoom:
        raise errors.ZoomOutOfRange(zoom)
    return tile_set.read(zoom, x, y)
