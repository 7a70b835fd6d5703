-- Stores a worker's working set. It expires through `deadlines` (expiry.lua), since a worker of an
-- earlier release that forgets this one would leave it behind.
-- KEYS: the worker's key, and deadlines. ARGV: how long it lasts, and the text.
redis.call('ZADD', KEYS[2], integer(now_ms() + ARGV[1]), KEYS[1])
redis.call('SET', KEYS[1], ARGV[2])
return 0
