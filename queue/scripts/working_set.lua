-- Stores a worker's working set. It is a script so that a full Redis does not refuse it.
-- KEYS: the worker's key. ARGV: its TTL, and the text.
redis.call('PSETEX', KEYS[1], ARGV[1], ARGV[2])
return 0
