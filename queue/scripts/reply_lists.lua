-- Shared by answer.lua and finish.lua: pushes replies to clients' lists, and holds each client to its
-- own limit of unread bytes. evict.lua keeps the limit on their total.
-- KEYS: three of the script's own; each client's list; then `unread` and `deadlines`.
-- ARGV: the lists' TTL; the bytes that one may hold; three of the script's own; 1 if Redis may evict
-- keys that have a TTL. Then four for each entry: its stream ID, its client's number (from 1, or 0
-- for none), its reply, and why it was given up on, or nothing.

local FIRST_ENTRY, ENTRY_ARGUMENTS = 7, 4
local MAX_COPIED_BYTES = 1048576
local ttl_ms, unread_limit = ARGV[1], tonumber(ARGV[2])
local unread, deadlines = KEYS[#KEYS - 1], ARGV[6] == '1' and KEYS[#KEYS] or nil
local CLIENT_AT = #unread + 1 -- in a list's key, as 'reply:' is as long as 'unread'
local lists = {}

local function last_reply(list)
  return redis.call('LRANGE', list.key, '-1', '-1')[1]
end

local function open_list(key)
  local list = { key = key, client = string.sub(key, CLIENT_AT), replies = {}, unread = 0,
    added = 0, since = '', length = redis.pcall('LLEN', key) }
  if type(list.length) ~= 'number' then
    list.is_cut_off = true -- the key is not a list
  elseif list.length > 0 then
    local record = redis.call('HGET', unread, list.client)
    local last = not record and last_reply(list)
    if record then
      list.unread, list.since, list.share = read_record(record, list.length)
    elseif last == LOSS_NOTICE then
      list.is_cut_off = true
      renew_list(key, ttl_ms, deadlines)
    else -- a worker of release 0.1 pushed them all, so this is a guess, too low to refuse a reader
      list.unread = math.min(list.length * #last, unread_limit / 2)
    end
  end
  return list
end

local function list_of(number)
  if number == '0' then
    return nil
  end
  lists[number] = lists[number] or open_list(KEYS[3 + number])
  return lists[number]
end

local function has_room(list, reply_bytes)
  local bytes = list.unread + list.added
  return bytes + reply_bytes <= unread_limit and bytes <= (list.share or bytes)
end

local function queue_reply(list, reply, bytes)
  list.replies[#list.replies + 1] = reply
  list.added = list.added + (bytes or #reply) + REPLY_OVERHEAD
end

-- False if not even an error may be pushed. The list then ends with the loss notice.
local function takes_reply(list)
  if not list.is_cut_off and list.unread + list.added > 2 * unread_limit then
    list.is_cut_off = true
    if #list.replies > 0 or last_reply(list) ~= LOSS_NOTICE then
      queue_reply(list, LOSS_NOTICE)
    end
  end
  return not list.is_cut_off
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

local function push_replies()
  local records = {}
  for _, list in pairs(lists) do
    local count = #list.replies
    if count > 0 then
      if deadlines then
        remove_list_ttl(list)
      end
      redis.call('RPUSH', list.key, unpack(list.replies))
      renew_list(list.key, ttl_ms, deadlines)
      -- A record of a list that was empty shows that the client reads. That is worth a command only
      -- when it has much to lose.
      if list.length == 0 and list.added > LARGE_PUSH_BYTES and redis.call('HGET', unread, list.client) then
        list.since = '0'
      end
      records[#records + 1] = list.client
      records[#records + 1] = record_of(list.unread + list.added, list.length + count, list.since,
        list.share)
    end
  end
  if #records > 0 then
    redis.call('HSET', unread, unpack(records))
  end
end
