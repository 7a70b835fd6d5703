-- Keeps the stored flow fields within their budget, and shares it out. Their bytes are written outside
-- any script. `expiries` scores a record "NAME:BYTES" for each field by when it expires, and `total` is
-- the sum of those bytes. The steps are:
--   claim    asks for the right to write a field, and reserves its bytes
--   release  gives that right up, and frees the bytes unless the field was written
--   renew    starts the TTLs of several fields again, and returns how many are gone
--   discard  deletes those of several fields that this job stored and no other has asked for
--
-- A field is charged to the client that stored it. `clients` scores each by its bytes, and `charges`
-- scores "CLIENT RECORD" by when to see if the field is still there. `authors` maps a record to
-- "JOB EXPIRY" for as long as only that job has used it. Workers of release 0.1 know none of these
-- three, so they are checked against `expiries`.
--
-- KEYS: expiries, total, deadlines, clients, charges, authors, and the fields. ARGV: the step, the TTL,
-- 1 if Redis may evict keys that have a TTL, the job, its client, 1 if it is on `bulk`, and the fields'
-- records. For the first two steps, the last key shows who is writing the field. A claim's ARGV ends with
-- the budget, the bytes that Redis can spare, and the two ratios of maps/base/field_store.h.
local expiries, total, clients, charges, authors = KEYS[1], KEYS[2], KEYS[4], KEYS[5], KEYS[6]
local step, ttl_ms, job, client, is_bulk = ARGV[1], tonumber(ARGV[2]), ARGV[4], ARGV[5], ARGV[6] == '1'
local deadlines = ARGV[3] == '1' and KEYS[3] or nil
local FIRST_FIELD = 7 -- in both KEYS and ARGV
local STORED, GRANTED, BEING_WRITTEN, FULL = 0, 1, 2, 3
local WRITING_MS, MAX_DELETED = '2000', 16
local now = now_ms()
local expiry = now + ttl_ms

local function bytes_of(record)
  return string.match(record, '%d+$')
end

local function score_of(set, member)
  return tonumber(redis.call('ZSCORE', set, member) or nil)
end

local function remove_record(record)
  if redis.call('ZREM', expiries, record) == 1 then
    redis.call('DECRBY', total, bytes_of(record))
  end
end

-- An author's record is a millisecond early, so that any other job's renewal changes its score.
local function add_record(key, record, is_author)
  local score = integer(is_author and expiry - 1 or expiry)
  if redis.call('ZADD', expiries, 'GT', score, record) == 1 then
    redis.call('INCRBY', total, bytes_of(record))
  end
  if is_author then
    redis.call('HSET', authors, record, job .. ' ' .. score)
  end
  keep_until(key, expiry, deadlines)
end

local function is_sole_user(record, author)
  return author == job .. ' ' .. integer(score_of(expiries, record) or 0)
end

local function refund(payer, record)
  if redis.call('ZREM', charges, payer .. ' ' .. record) == 1
    and tonumber(redis.call('ZADD', clients, 'INCR', '-' .. bytes_of(record), payer)) <= 0 then
    redis.call('ZREM', clients, payer)
  end
end

local function give_back(record)
  remove_record(record)
  refund(client, record)
  redis.call('HDEL', authors, record)
end

local function remove_expired()
  for _, record in ipairs(redis.call('ZRANGEBYSCORE', expiries, '-inf', integer(now))) do
    remove_record(record)
  end
  for _, charge in ipairs(redis.call('ZRANGEBYSCORE', charges, '-inf', integer(now))) do
    local payer, record = string.match(charge, '^(.*) (.*)$')
    local renewed_until = score_of(expiries, record)
    if renewed_until then
      redis.call('ZADD', charges, integer(renewed_until), charge)
    else
      refund(payer, record)
      redis.call('HDEL', authors, record)
    end
  end
end

local function keep_totals()
  keep_until(expiries, expiry, deadlines)
  keep_until(total, expiry, deadlines)
end

-- Only claims of new fields renew these, so they get no TTL that a change of policy would expose.
local function keep_charges()
  local time = integer(expiry)
  redis.call('ZADD', KEYS[3], 'GT', time, clients, time, charges, time, authors)
end

-- If one of two keys that belong together has gone before the other, both start again.
local function reset_if_parted(first, second)
  if redis.call('EXISTS', first, second) == 1 then
    redis.call('UNLINK', first, second)
  end
end

local function renew(key, record)
  if redis.call('EXISTS', key) == 0 then
    return false
  end
  local author = redis.call('HGET', authors, record)
  local is_author = author and is_sole_user(record, author)
  if author and not is_author then
    redis.call('HDEL', authors, record)
  end
  add_record(key, record, is_author)
  return true
end

-- New fields could otherwise come faster than heartbeats delete the old.
if deadlines and step == 'claim' then
  delete_expired(deadlines, now, MAX_DELETED)
end
reset_if_parted(expiries, total)

if step == 'renew' then
  local gone = 0
  for i = FIRST_FIELD, #KEYS do
    gone = gone + (renew(KEYS[i], ARGV[i]) and 0 or 1)
  end
  keep_totals()
  return gone
end

if step == 'discard' then
  for i = FIRST_FIELD, #KEYS do
    if is_sole_user(ARGV[i], redis.call('HGET', authors, ARGV[i])) then
      redis.call('UNLINK', KEYS[i])
      give_back(ARGV[i])
    end
  end
  return 0
end

local key, writing, record = KEYS[FIRST_FIELD], KEYS[FIRST_FIELD + 1], ARGV[FIRST_FIELD]
local budget, spare_bytes, client_ratio, bulk_ratio = unpack(ARGV, FIRST_FIELD + 1)
local this_writer = (is_bulk and 'bulk ' or 'urgent ') .. job
local is_own_claim = step == 'release' and (redis.call('GET', writing) or this_writer) == this_writer
if is_own_claim then
  redis.call('DEL', writing)
end
if renew(key, record) then
  keep_totals()
  return STORED
end
if step == 'release' then
  if is_own_claim then
    give_back(record)
  else
    refund(client, record)
  end
  return 0
end

local function has_room()
  local bytes, stored = bytes_of(record), tonumber(redis.call('GET', total) or '0')
  local left = math.min(budget - stored, tonumber(spare_bytes)) - bytes
  if is_bulk and stored + bytes > bulk_ratio * left then
    return false
  end
  return stored <= client_ratio * left or (score_of(clients, client) or 0) <= client_ratio * left
end

-- An urgent job does not wait for one on `bulk`, but takes over its claim: both write the same bytes.
local writer = redis.call('GET', writing)
if writer and (is_bulk or not string.find(writer, '^bulk ')) then
  return BEING_WRITTEN
end
-- An earlier claim's job may still write the field and name it, so this one must never discard it.
local is_first_claim = (score_of(expiries, record) or 0) <= now
remove_record(record)
reset_if_parted(clients, charges)
remove_expired()
if not writer and not has_room() then
  keep_charges()
  return FULL
end
-- The deadline is set before the field is, so that it goes even if its writer dies.
add_record(key, record, is_first_claim)
if redis.call('ZADD', charges, integer(expiry - 1), client .. ' ' .. record) == 1 then
  redis.call('ZADD', clients, 'INCR', bytes_of(record), client)
end
keep_totals()
keep_charges()
-- If this is evicted, the worst is that two workers write the same bytes.
redis.call('SET', writing, this_writer, 'PX', WRITING_MS)
return GRANTED
