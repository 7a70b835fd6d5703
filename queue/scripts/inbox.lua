-- Clients' reply lists, for the two scripts that deliver.
-- KEYS: three of the script's own, then each client's list and its tally.
-- ARGV: the lists' TTL, the bytes that one may hold, three of the script's own, and then for each
-- entry its stream ID, its client's number, its reply, and why it was given up on.

local FIRST_ENTRY, ENTRY_ARGUMENTS = 6, 4
local REPLY_OVERHEAD, UNTALLIED_BYTES = 16, 65536
local unread_limit = tonumber(ARGV[2])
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

local function deliver()
  for _, inbox in pairs(inboxes) do
    local count = #inbox.replies
    if count > 0 then
      redis.call('RPUSH', inbox.list, unpack(inbox.replies))
      redis.call('PEXPIRE', inbox.list, ARGV[1])
      if inbox.length > 0 or inbox.added > UNTALLIED_BYTES then
        redis.call('HSET', inbox.tally, 'bytes', math.floor(inbox.unread + inbox.added),
          'count', inbox.length + count)
        redis.call('PEXPIRE', inbox.tally, ARGV[1])
      else
        redis.call('DEL', inbox.tally)
      end
    end
  end
end
