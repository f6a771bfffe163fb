format: 1
target: {kind: field, name: ttl, attribute: description}
scopes: [src, docs]
