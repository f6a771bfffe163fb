from wellhead.api import accounts, properties, readings

ROUTES = {"accounts": accounts.show, "readings": readings.index, "properties": properties.show}


def get(db, path):
    name, account = path.strip("/").split("/")
    return ROUTES[name](db, int(account))
