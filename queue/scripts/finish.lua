-- Answers and deletes the jobs that a consumer still holds.
local stream, dead = KEYS[2], KEYS[3]
local consumer, first, last = ARGV[3], ARGV[4], ARGV[5]
local KEPT_DEAD, MOST_HELD = 10000, 100000

local function bury(id, reason, keep_body)
  local kept = { 'reason', reason, 'stream', string.match(stream, '%a+$'), 'entry', id }
  local entry = redis.call('XRANGE', stream, id, id)[1]
  local fields = entry and entry[2] or {}
  for i = 1, math.min(#fields, 64), 2 do
    local name = fields[i]
    if name == 'client' or name == 'id' or (name == 'body' and keep_body) then
      kept[#kept + 1] = name
      kept[#kept + 1] = fields[i + 1]
    end
  end
  redis.call('XADD', dead, 'MAXLEN', '~', KEPT_DEAD, '*', unpack(kept))
end

local function overloaded(reply)
  return string.sub(reply, 1, (string.find(reply, '","status":', 1, true)))
    .. ',"status":"error","error":{"code":"overloaded",'
    .. '"message":"this client has too many unread replies; read them and ask again"}}'
end

local held = {}
for _, pending in ipairs(redis.call('XPENDING', stream, GROUP, first, last, MOST_HELD, consumer)) do
  held[pending[1]] = true
end

local finished = {}
for i = FIRST_ENTRY, #ARGV, ENTRY_ARGUMENTS do
  local id, reply, reason = ARGV[i], ARGV[i + 2], ARGV[i + 3]
  if held[id] then
    held[id] = nil
    finished[#finished + 1] = id
    local inbox = inbox_of(ARGV[i + 1])
    if reason ~= '' then
      bury(id, reason, true)
    end
    if inbox and is_abandoned(inbox) then
      bury(id, "the client's reply list is full or is not a list", false)
    elseif inbox then
      post(inbox, is_full(inbox) and overloaded(reply) or reply)
    end
  end
end

if #finished > 0 then
  deliver()
  redis.call('XACK', stream, GROUP, unpack(finished))
  redis.call('XDEL', stream, unpack(finished))
end
return #finished
