-- Brings the records of unread replies up to date (unread.lua), and keeps their total within a limit.
-- Over it, the clients that have gone longest without reading are cut off: each one's list is
-- replaced by the loss notice.
--
-- `readers` scores clients by when they were last seen to read. Such a client counts as reading for
-- PATIENCE_MS longer, so a pause does not cost it its replies to a crowd that has never read.
-- KEYS: unread, readers, deadlines. ARGV: the lists' TTL; 1 if Redis may evict keys that have a TTL;
-- and a yard_unread_budget's min_bytes, max_bytes, ceiling and used.
-- Returns the unread bytes that are left, the limit, and how many clients it cut off.
local unread, readers = KEYS[1], KEYS[2]
local ttl_ms, deadlines = ARGV[1], ARGV[2] == '1' and KEYS[3] or nil
local min_bytes, max_bytes, room = tonumber(ARGV[3]), tonumber(ARGV[4]), ARGV[5] - ARGV[6]
local PATIENCE_MS, KEPT_PART, MAX_UNPACKED = 2000, 7 / 8, 2000
local prefix, now = string.match(unread, '^.*}:') .. 'reply:', now_ms()

local function call_in_parts(command, key, arguments)
  for first = 1, #arguments, MAX_UNPACKED do
    redis.call(command, key, unpack(arguments, first, math.min(first + MAX_UNPACKED - 1, #arguments)))
  end
end

local lists, total = {}, 0
local changed, removed, have_read = {}, {}, {}
local records, now_text = redis.call('HGETALL', unread), integer(now)
for i = 1, #records, 2 do
  local client = records[i]
  local length = redis.pcall('LLEN', prefix .. client)
  local bytes, since = 0, '0'
  if type(length) == 'number' and length > 0 then
    bytes, since = read_record(records[i + 1], length)
  end
  if since == '0' then
    have_read[#have_read + 1], have_read[#have_read + 2] = now_text, client
  end
  if bytes == 0 then
    removed[#removed + 1] = client
  else
    if since == '0' or since == '' then
      local is_reader = since == '0' or redis.call('ZSCORE', readers, client)
      since = integer(is_reader and now + PATIENCE_MS or now)
      changed[#changed + 1], changed[#changed + 2] = client, record_of(bytes, length, since)
    end
    lists[#lists + 1] = { client = client, bytes = bytes, since = tonumber(since) }
    total = total + bytes
  end
end
call_in_parts('HSET', unread, changed)
call_in_parts('HDEL', unread, removed)
call_in_parts('ZADD', readers, have_read)
redis.call('ZREMRANGEBYSCORE', readers, '-inf', integer(now - ttl_ms))

-- Clients that may only have paused can use all the room that Redis has. Those that have stopped
-- must leave as much as they take.
local limit = math.max(min_bytes, math.min(max_bytes, total + room))
local stalled_limit = math.max(min_bytes, math.min(max_bytes, (total + room) / 2))
if total <= stalled_limit then
  return { total, limit, 0 }
end

table.sort(lists, function(a, b)
  return a.since < b.since or (a.since == b.since and a.bytes > b.bytes)
end)
-- Lists this small add up to half of the limit at most, so they are never the cause.
local harmless_bytes = math.max(stalled_limit / (2 * #lists), #LOSS_NOTICE)
-- Going some way under the limit puts off the next time.
local target = total > limit and limit * KEPT_PART or limit
local cut_off = 0
for _, list in ipairs(lists) do
  local is_stalled = now - list.since > PATIENCE_MS
  if total <= (is_stalled and stalled_limit * KEPT_PART or target) then
    break
  end
  if list.bytes > harmless_bytes then
    local key = prefix .. list.client
    redis.call('DEL', key) -- UNLINK would leave Redis full for a moment longer
    redis.call('RPUSH', key, LOSS_NOTICE)
    renew_list(key, ttl_ms, deadlines)
    redis.call('HDEL', unread, list.client)
    total, cut_off = total - list.bytes, cut_off + 1
  end
end
return { total, limit, cut_off }
