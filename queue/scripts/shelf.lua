-- Keeps the account of stored flow fields, which are written outside any script.
-- `ledger` scores "NAME:BYTES" by when it expires, and `total` is the sum of those bytes.
local ledger, total = KEYS[1], KEYS[2]
local step, ttl_ms = ARGV[1], tonumber(ARGV[2])
local STORED, GRANTED, BEING_WRITTEN, FULL = 0, 1, 2, 3
local WRITING_MS = 2000
local now = now_ms()

local function bytes_of(record)
  return tonumber(string.match(record, '%d+$'))
end

local function strike(record)
  if redis.call('ZREM', ledger, record) == 1 then
    redis.call('DECRBY', total, bytes_of(record))
  end
end

local function enter(record)
  local expiry = string.format('%.0f', now + ttl_ms)
  if redis.call('ZADD', ledger, 'GT', expiry, record) == 1 then
    redis.call('INCRBY', total, bytes_of(record))
  end
  if redis.call('PEXPIRETIME', ledger) < now + ttl_ms then
    redis.call('PEXPIREAT', ledger, expiry)
    redis.call('PEXPIREAT', total, expiry)
  end
end

local function renew(key, record)
  if redis.call('EXISTS', key) == 0 then
    return false
  end
  redis.call('PEXPIRE', key, ttl_ms, 'GT')
  enter(record)
  return true
end

-- KEYS: the fields. ARGV: their records. Returns how many are gone.
if step == 'renew' then
  local gone = 0
  for i = 3, #KEYS do
    gone = gone + (renew(KEYS[i], ARGV[i]) and 0 or 1)
  end
  return gone
end

local key, writing, record, budget = KEYS[3], KEYS[4], ARGV[3], tonumber(ARGV[4])
if step == 'release' then
  redis.call('DEL', writing)
  if redis.call('EXISTS', key) == 0 then
    strike(record)
  end
  return 0
end

if renew(key, record) then
  return STORED
end
if redis.call('EXISTS', writing) == 1 then
  return BEING_WRITTEN
end
strike(record)
for _, expired in ipairs(redis.call('ZRANGEBYSCORE', ledger, '-inf', now)) do
  strike(expired)
end
if (redis.call('GET', total) or 0) + bytes_of(record) > budget then
  return FULL
end
enter(record)
redis.call('SET', writing, '', 'PX', WRITING_MS)
return GRANTED
