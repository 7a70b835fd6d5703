-- Adds an entry, which a full Redis would refuse from XADD itself. ARGV has its fields.
return redis.call('XADD', KEYS[1], '*', unpack(ARGV))
