const LONGEST = 3600;

export function renew(lease, body, now = Date.now()) {
  const ttl = Math.min(body.ttl, LONGEST); // seconds until the lease expires, at most an hour
  return { ...lease, expiresAt: new Date(now + ttl * 1000) };
}
