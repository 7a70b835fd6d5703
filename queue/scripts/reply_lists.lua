-- Shared by answer.lua and finish.lua: pushes replies to clients' lists, and keeps count of the bytes
-- that each client has not read, so that one that stops reading cannot fill Redis.
-- KEYS: three of the script's own; for each client, its list and its counter; then `deadlines`.
-- ARGV: the lists' TTL; the bytes that one may hold; three of the script's own; 1 if Redis may evict
-- keys that have a TTL. Then four for each entry: its stream ID, its client's number (from 1, or 0
-- for none), its reply, and why it was given up on, or nothing.

local FIRST_ENTRY, ENTRY_ARGUMENTS = 7, 4
local REPLY_OVERHEAD, UNCOUNTED_BYTES, MAX_COPIED_BYTES = 16, 65536, 1048576
local ttl_ms, unread_limit = ARGV[1], tonumber(ARGV[2])
local deadlines = ARGV[6] == '1' and KEYS[#KEYS] or nil
local lists = {}

-- Redis does not say how many bytes a list has. The counter counts what was pushed since the list
-- was last seen empty, and the part still unread is taken to be in proportion.
local function open_list(number)
  local list = { key = KEYS[2 + 2 * number], counter = KEYS[3 + 2 * number], replies = {} }
  list.unread, list.added = 0, 0
  list.length = redis.pcall('LLEN', list.key)
  if type(list.length) ~= 'number' then
    list.unread = math.huge -- the key is not a list
  elseif list.length > 0 then
    local counter = redis.call('HMGET', list.counter, 'bytes', 'count')
    if counter[1] then
      list.unread = counter[1] * math.min(1, list.length / counter[2])
    end
  end
  return list
end

local function list_of(number)
  if number == '0' then
    return nil
  end
  lists[number] = lists[number] or open_list(tonumber(number))
  return lists[number]
end

local function has_room(list, reply)
  return list.unread + list.added + #reply <= unread_limit
end

-- Past this, not even an error is pushed.
local function is_abandoned(list)
  return list.unread + list.added > 2 * unread_limit
end

local function queue_reply(list, reply)
  list.replies[#list.replies + 1] = reply
  list.added = list.added + #reply + REPLY_OVERHEAD
end

-- Where PERSIST is forbidden, a list loses its TTL only by being written again.
local function remove_list_ttl(list)
  if list.length > 0 and not remove_ttl(list.key) and list.unread <= MAX_COPIED_BYTES then
    local replies = redis.call('LRANGE', list.key, '0', '-1')
    redis.call('DEL', list.key)
    for _, reply in ipairs(replies) do
      redis.call('RPUSH', list.key, reply)
    end
  end
end

local function renew(key)
  if deadlines then
    keep_until(key, now_ms() + ttl_ms, deadlines)
  else
    redis.call('PEXPIRE', key, ttl_ms)
  end
end

local function push_replies()
  for _, list in pairs(lists) do
    local count = #list.replies
    if count > 0 then
      if deadlines then
        remove_list_ttl(list)
      end
      redis.call('RPUSH', list.key, unpack(list.replies))
      renew(list.key)
      local is_counted = list.length > 0 or list.added > UNCOUNTED_BYTES
      if deadlines or not is_counted then
        redis.call('DEL', list.counter) -- and with it any TTL
      end
      if is_counted then
        redis.call('HSET', list.counter, 'bytes', integer(math.floor(list.unread + list.added)),
          'count', integer(list.length + count))
        renew(list.counter)
      end
    end
  end
end
