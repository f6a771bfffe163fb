class StockError(Exception):
    """Shown to the storekeeper as one line."""
