-- Expiry for keys that must not go early. A `volatile-*` policy lets Redis evict any key that has
-- a TTL, so under one such keys get none. The sorted set `deadlines` scores their names by when
-- they expire instead, and workers delete them.

-- False if the key still has a TTL, since the worker's ACL lacks PERSIST.
local function remove_ttl(key)
  if redis.call('PEXPIRETIME', key) < 0 then
    return true
  end
  return redis.acl_check_cmd('PERSIST', key) and redis.call('PERSIST', key) == 1
end

-- Makes the key expire at `time`, unless it would last longer already. `deadlines` is nil if a TTL
-- is safe.
local function keep_until(key, time, deadlines)
  if deadlines and remove_ttl(key) then
    redis.call('ZADD', deadlines, 'GT', integer(time), key)
  elseif redis.call('PEXPIRETIME', key) < time then
    redis.call('PEXPIREAT', key, integer(time))
  end
end

-- Deletes up to `limit` keys that are due. One that has been given a TTL since its deadline was
-- set, by a worker of an earlier release or under another policy, is left to Redis.
local function delete_expired(deadlines, now, limit)
  local due = redis.call('ZRANGEBYSCORE', deadlines, '-inf', integer(now), 'LIMIT', '0', integer(limit))
  for _, key in ipairs(due) do
    if redis.call('PEXPIRETIME', key) == -1 then
      redis.call('UNLINK', key)
    end
  end
  if #due > 0 then
    redis.call('ZREM', deadlines, unpack(due))
  end
end
