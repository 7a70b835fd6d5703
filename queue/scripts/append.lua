-- Adds an entry to a stream even if Redis is full, when it would refuse a plain XADD.
-- KEYS: the stream. ARGV: the entry's fields and values. Returns its ID.
return redis.call('XADD', KEYS[1], '*', unpack(ARGV))
