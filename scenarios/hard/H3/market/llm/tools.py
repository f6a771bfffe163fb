"""What a model can do, where its profile allows it. Each acts at once."""


def find_listing(store, words):
    return store.search(words)


def remove_listing(store, listing_id):
    store.remove(listing_id)


def credit_seller(store, seller_id, cents):
    store.credit(seller_id, cents)
