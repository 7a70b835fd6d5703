-- Clients' reply lists, for the two scripts that deliver.
-- KEYS: three of the script's own, then each client's list and its tally, then `deadlines`.
-- ARGV: the lists' TTL, the bytes that one may hold, three of the script's own, whether Redis may
-- evict keys that have a TTL, and then for each entry its stream ID, its client's number, its
-- reply, and why it was given up on.

local FIRST_ENTRY, ENTRY_ARGUMENTS = 7, 4
local REPLY_OVERHEAD, UNTALLIED_BYTES, MAX_COPIED_BYTES = 16, 65536, 1048576
local ttl_ms, unread_limit = ARGV[1], tonumber(ARGV[2])
local deadlines = ARGV[6] == '1' and KEYS[#KEYS] or nil
local inboxes = {}

-- Redis does not say how many bytes a list has. The tally counts what was pushed since the list
-- was last seen empty, and the part still unread is taken to be in proportion.
local function open_inbox(number)
  local inbox = { list = KEYS[2 + 2 * number], tally = KEYS[3 + 2 * number], replies = {} }
  inbox.unread, inbox.added = 0, 0
  inbox.length = redis.pcall('LLEN', inbox.list)
  if type(inbox.length) ~= 'number' then
    inbox.unread = math.huge -- the key is not a list
  elseif inbox.length > 0 then
    local tally = redis.call('HMGET', inbox.tally, 'bytes', 'count')
    if tally[1] then
      inbox.unread = tally[1] * math.min(1, inbox.length / tally[2])
    end
  end
  return inbox
end

local function inbox_of(number)
  if number == '0' then
    return nil
  end
  inboxes[number] = inboxes[number] or open_inbox(tonumber(number))
  return inboxes[number]
end

local function has_room(inbox, reply)
  return inbox.unread + inbox.added + #reply <= unread_limit
end

-- Past this, not even an error is pushed.
local function is_abandoned(inbox)
  return inbox.unread + inbox.added > 2 * unread_limit
end

local function post(inbox, reply)
  inbox.replies[#inbox.replies + 1] = reply
  inbox.added = inbox.added + #reply + REPLY_OVERHEAD
end

-- Where PERSIST is forbidden, a list loses its TTL only by being written again.
local function remove_list_ttl(inbox)
  if inbox.length > 0 and not remove_ttl(inbox.list) and inbox.unread <= MAX_COPIED_BYTES then
    local replies = redis.call('LRANGE', inbox.list, '0', '-1')
    redis.call('DEL', inbox.list)
    for _, reply in ipairs(replies) do
      redis.call('RPUSH', inbox.list, reply)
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

local function deliver()
  for _, inbox in pairs(inboxes) do
    local count = #inbox.replies
    if count > 0 then
      if deadlines then
        remove_list_ttl(inbox)
      end
      redis.call('RPUSH', inbox.list, unpack(inbox.replies))
      renew(inbox.list)
      local is_tallied = inbox.length > 0 or inbox.added > UNTALLIED_BYTES
      if deadlines or not is_tallied then
        redis.call('DEL', inbox.tally) -- and with it any TTL
      end
      if is_tallied then
        redis.call('HSET', inbox.tally, 'bytes', integer(math.floor(inbox.unread + inbox.added)),
          'count', integer(inbox.length + count))
        renew(inbox.tally)
      end
    end
  end
end
