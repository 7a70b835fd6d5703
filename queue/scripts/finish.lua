-- Sends the replies to jobs, and deletes the jobs from their stream. It passes over any that this
-- consumer no longer holds, so a job is answered once even if two workers ran it. A job that was
-- given up on, or whose client has stopped reading, is copied to `dead`.
-- KEYS: state, the stream, dead. ARGV 3 to 5: the consumer, and the lowest and highest job's ID.
-- reply_lists.lua describes the rest. Returns how many jobs it finished.
--
-- A large reply does not pass through Lua. It is the call's only one, its argument is just its start,
-- and ARGV 11 is its size. If it is to be delivered, an empty string is pushed in its place, and the
-- list is renamed to KEYS 5. The rest of the transaction does the rest: see replies.c.
local stream, dead = KEYS[2], KEYS[3]
local consumer, first, last = ARGV[3], ARGV[4], ARGV[5]
local large_bytes, staged_list = #ARGV == 11 and tonumber(ARGV[11]), nil
local KEPT_DEAD, MAX_HELD, EXCERPT_BYTES = '10000', '100000', 1024

-- A job that cannot be retried keeps only an excerpt of each field, or `dead` could fill Redis.
local function add_to_dead(id, reason, keep_body, is_retriable)
  local kept = { 'reason', reason, 'stream', string.match(stream, '%a+$'), 'entry', id }
  local entry = redis.call('XRANGE', stream, id, id)[1]
  local fields = entry and entry[2] or {}
  for i = 1, math.min(#fields, 64), 2 do
    local name = fields[i]
    if name == 'client' or name == 'id' or (keep_body and (name == 'body' or (name == 'data' and is_retriable))) then
      kept[#kept + 1] = name
      kept[#kept + 1] = is_retriable and fields[i + 1] or string.sub(fields[i + 1], 1, EXCERPT_BYTES)
    end
  end
  redis.call('XADD', dead, 'MAXLEN', '~', KEPT_DEAD, '*', unpack(kept))
end

local function refusal(reply, bytes)
  local code, message = 'overloaded', 'this client has too many unread replies; read them and ask again'
  if bytes > unread_limit then
    code = 'too_large'
    message = string.format('the reply has %.0f bytes and a client may have %.0f unread; ask for less',
      bytes, unread_limit)
  end
  return string.sub(reply, 1, (string.find(reply, '","status":', 1, true)))
    .. string.format(',"status":"error","error":{"code":"%s","message":"%s"}}', code, message)
end

local held = {}
for _, pending in ipairs(redis.call('XPENDING', stream, GROUP, first, last, MAX_HELD, consumer)) do
  held[pending[1]] = true
end

local finished = {}
for i = FIRST_ENTRY, #ARGV - ENTRY_ARGUMENTS + 1, ENTRY_ARGUMENTS do
  local id, reply, reason = ARGV[i], ARGV[i + 2], ARGV[i + 3]
  if held[id] then
    held[id] = nil
    finished[#finished + 1] = id
    local list, bytes = list_of(ARGV[i + 1]), large_bytes or #reply
    if reason ~= '' then
      add_to_dead(id, reason, true, list ~= nil)
    end
    if list and not takes_reply(list) then
      add_to_dead(id, "the client's reply list is full or is not a list", false)
    elseif list and not has_room(list, bytes) then
      queue_reply(list, refusal(reply, bytes))
    elseif list and large_bytes then
      queue_reply(list, '', bytes)
      staged_list = list.key
    elseif list then
      queue_reply(list, reply)
    end
  end
end

if #finished > 0 then
  push_replies()
  redis.call('XACK', stream, GROUP, unpack(finished))
  redis.call('XDEL', stream, unpack(finished))
end
if staged_list then
  redis.call('RENAME', staged_list, KEYS[5])
end
return #finished
