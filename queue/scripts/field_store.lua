-- Keeps the stored flow fields within their budget. Their bytes are written outside any script.
-- `expiries` scores a record "NAME:BYTES" for each field by when it expires, and `total` is the sum
-- of those bytes. The steps are:
--   claim    asks for the right to write a field, and reserves its bytes
--   release  gives that right up, and frees the bytes unless the field was written
--   renew    starts the TTLs of several fields again
-- KEYS: expiries, total, deadlines, the field, and the key that shows that it is being written.
-- ARGV: the step, the TTL, 1 if Redis may evict keys that have a TTL, the record, the budget.
local expiries, total = KEYS[1], KEYS[2]
local step, ttl_ms = ARGV[1], tonumber(ARGV[2])
local deadlines = ARGV[3] == '1' and KEYS[3] or nil
local FIRST_FIELD = 4 -- in both KEYS and ARGV
local STORED, GRANTED, BEING_WRITTEN, FULL = 0, 1, 2, 3
local WRITING_MS, MAX_DELETED = '2000', 16
local now = now_ms()
local expiry = now + ttl_ms

local function bytes_of(record)
  return string.match(record, '%d+$')
end

local function remove_record(record)
  if redis.call('ZREM', expiries, record) == 1 then
    redis.call('DECRBY', total, bytes_of(record))
  end
end

local function add_record(key, record)
  if redis.call('ZADD', expiries, 'GT', integer(expiry), record) == 1 then
    redis.call('INCRBY', total, bytes_of(record))
  end
  keep_until(key, expiry, deadlines)
end

-- These two last as long as the last field.
local function renew_totals()
  local last = tonumber(redis.call('ZRANGE', expiries, '-1', '-1', 'WITHSCORES')[2]) or now
  keep_until(expiries, last, deadlines)
  keep_until(total, last, deadlines)
end

local function renew(key, record)
  local exists = redis.call('EXISTS', key) == 1
  if exists then
    add_record(key, record)
  end
  return exists
end

-- New fields could otherwise come faster than heartbeats delete the old.
if deadlines and step == 'claim' then
  delete_expired(deadlines, now, MAX_DELETED)
end
-- If one of the two has gone before the other, both start again.
if redis.call('EXISTS', expiries, total) == 1 then
  redis.call('UNLINK', expiries, total)
end

-- KEYS: the fields. ARGV: their records. Returns how many are gone.
if step == 'renew' then
  local gone = 0
  for i = FIRST_FIELD, #KEYS do
    gone = gone + (renew(KEYS[i], ARGV[i]) and 0 or 1)
  end
  renew_totals()
  return gone
end

local key, writing = KEYS[FIRST_FIELD], KEYS[FIRST_FIELD + 1]
local record, budget = ARGV[FIRST_FIELD], tonumber(ARGV[FIRST_FIELD + 1])
if step == 'release' then
  redis.call('DEL', writing)
end
if renew(key, record) then
  renew_totals()
  return STORED
end
if step == 'release' then
  remove_record(record)
  return 0
end

if redis.call('EXISTS', writing) == 1 then
  return BEING_WRITTEN
end
remove_record(record)
for _, expired in ipairs(redis.call('ZRANGEBYSCORE', expiries, '-inf', integer(now))) do
  remove_record(expired)
end
if (redis.call('GET', total) or 0) + bytes_of(record) > budget then
  return FULL
end
-- The deadline is set before the field is, so that it goes even if its writer dies.
add_record(key, record)
renew_totals()
-- If this is evicted, the worst is that two workers write the same bytes.
redis.call('SET', writing, '', 'PX', WRITING_MS)
return GRANTED
