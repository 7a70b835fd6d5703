-- Brings the records of unread replies up to date (unread.lua), and keeps their total within a limit.
-- Over it, the clients that have gone longest without reading are cut off: each one's list is
-- replaced by the loss notice. Clients that are reading keep theirs while Redis has room, up to twice
-- the limit. The largest of them get a share instead, past which their jobs are refused.
--
-- `readers` scores clients by when they were last seen to read. Such a client counts as reading for
-- PATIENCE_MS longer, so a pause does not cost it its replies to a crowd that has never read.
-- KEYS: unread, readers, deadlines. ARGV: the lists' TTL; 1 if Redis may evict keys that have a TTL;
-- and a yard_unread_budget's min_bytes, max_bytes, ceiling and used.
-- Returns the unread bytes that are left, the limit, and how many clients it cut off.
local unread, readers = KEYS[1], KEYS[2]
local ttl_ms, deadlines = ARGV[1], ARGV[2] == '1' and KEYS[3] or nil
local min_bytes, max_bytes, room = tonumber(ARGV[3]), tonumber(ARGV[4]), ARGV[5] - ARGV[6]
local has_ceiling = ARGV[5] ~= '0'
local PATIENCE_MS, KEPT_PART, MAX_UNPACKED = 4000, 7 / 8, 2000
local prefix, now = string.match(unread, '^.*}:') .. 'reply:', now_ms()

local function call_in_parts(command, key, arguments)
  for first = 1, #arguments, MAX_UNPACKED do
    redis.call(command, key, unpack(arguments, first, math.min(first + MAX_UNPACKED - 1, #arguments)))
  end
end

local lists, total = {}, 0
local removed, have_read = {}, {}
local records, now_text = redis.call('HGETALL', unread), integer(now)
for i = 1, #records, 2 do
  local client = records[i]
  local length = redis.pcall('LLEN', prefix .. client)
  local bytes, since, share = 0, '0', nil
  if type(length) == 'number' and length > 0 then
    bytes, since, share = read_record(records[i + 1], length)
  end
  if since == '0' then
    have_read[#have_read + 1], have_read[#have_read + 2] = now_text, client
  end
  if bytes == 0 then
    removed[#removed + 1] = client
  else
    local is_changed = since == '0' or since == ''
    if is_changed then
      local is_reader = since == '0' or redis.call('ZSCORE', readers, client)
      since = is_reader and now + PATIENCE_MS or now
    end
    lists[#lists + 1] = { client = client, length = length, bytes = bytes, since = tonumber(since),
      share = share, is_changed = is_changed }
    total = total + bytes
  end
end
call_in_parts('ZADD', readers, have_read)
redis.call('ZREMRANGEBYSCORE', readers, '-inf', integer(now - ttl_ms))

-- Replies leave as much room as they take, since other partitions may need it before the next count.
local limit = math.max(min_bytes, math.min(max_bytes, (total + room) / 2))
local reading_limit = has_ceiling and math.max(min_bytes, math.min(2 * max_bytes, total + room))
  or 2 * max_bytes

local function cut_off_some()
  table.sort(lists, function(a, b)
    return a.since < b.since or (a.since == b.since and a.bytes > b.bytes)
  end)
  -- Lists this small add up to half of the limit at most, so they are never the cause.
  local harmless_bytes = math.max(limit / (2 * #lists), #LOSS_NOTICE)
  -- Going some way under the limit puts off the next time.
  local reading_target = total > reading_limit and reading_limit * KEPT_PART or reading_limit
  local count = 0
  for _, list in ipairs(lists) do
    if total <= (list.since > now and reading_target or limit * KEPT_PART) then
      break
    end
    if list.bytes > harmless_bytes then
      local key = prefix .. list.client
      redis.call('DEL', key) -- UNLINK would leave Redis full for a moment longer
      redis.call('RPUSH', key, LOSS_NOTICE)
      renew_list(key, ttl_ms, deadlines)
      removed[#removed + 1] = list.client
      total, count, list.bytes = total - list.bytes, count + 1, 0
    end
  end
  return count
end

-- The size to which the largest lists must shrink for all to fit the budget, or nil if they do.
local function fair_share(budget)
  if total <= budget then
    return nil
  end
  table.sort(lists, function(a, b)
    return a.bytes < b.bytes
  end)
  for i, list in ipairs(lists) do
    local share = math.floor(budget / (#lists - i + 1))
    if list.bytes > share then
      return share
    end
    budget = budget - list.bytes
  end
end

local cut_off = total > limit and cut_off_some() or 0
local fair_bytes, changed = fair_share(limit * KEPT_PART), {}
for _, list in ipairs(lists) do
  local share = list.since > now and fair_bytes or nil
  if list.bytes > 0 and (list.is_changed or share ~= list.share) then
    changed[#changed + 1] = list.client
    changed[#changed + 1] = record_of(list.bytes, list.length, integer(list.since), share)
  end
end
call_in_parts('HSET', unread, changed)
call_in_parts('HDEL', unread, removed)
return { total, limit, cut_off }
