-- Reads the bytes of each client's unread replies as they are now (unread.lua). It writes nothing.
-- KEYS: unread. Returns each client that has some, and its bytes.
local prefix = string.match(KEYS[1], '^.*}:') .. 'reply:'
local records, reply = redis.call('HGETALL', KEYS[1]), {}
for i = 1, #records, 2 do
  local length = redis.pcall('LLEN', prefix .. records[i])
  if type(length) == 'number' and length > 0 then
    reply[#reply + 1] = records[i]
    reply[#reply + 1] = (read_record(records[i + 1], length))
  end
end
return reply
