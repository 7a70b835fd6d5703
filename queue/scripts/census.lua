-- Counts a stream's unanswered jobs by client, a short step at a time. It writes nothing.
-- KEYS: the stream. ARGV: the prefix of the consumers that hold jobs that are set aside; the ID to
-- go on after, or nothing for the first step. That step also counts the jobs that consumers hold.
-- Returns the ID to go on after, or nothing at the end, and then each client and count.
local stream, waiting, after = KEYS[1], ARGV[1], ARGV[2]
local MAX_ENTRIES, MAX_BYTES = 500, 2097152
local counts, entries, bytes = {}, 0, 0

local function has_time()
  return entries < MAX_ENTRIES and bytes < MAX_BYTES
end

-- One at a time, since any entry may be large. Returns its ID.
local function count_first(from, to)
  local entry = redis.call('XRANGE', stream, from, to, 'COUNT', '1')[1]
  entries = entries + 1
  if not entry then
    return nil
  end
  local fields, client = entry[2], nil
  for i = 1, #fields, 2 do
    bytes = bytes + #fields[i + 1]
    if fields[i] == 'client' and not client then
      client = fields[i + 1]
      counts[client] = (counts[client] or 0) + 1
    end
  end
  return entry[1]
end

-- An answered job is deleted, so those after the last pending one are those that nobody has read.
if after == '' then
  local pending = redis.pcall('XPENDING', stream, GROUP) -- fails until a worker has made the group
  after = pending[3] or '0-0'
  for _, consumer in ipairs(pending[4] or {}) do
    local name = consumer[1]
    if name:sub(1, #waiting) == waiting then
      local client = name:match('[^ ]*', #waiting + 1)
      counts[client] = (counts[client] or 0) + tonumber(consumer[2])
    elseif has_time() then
      for _, job in ipairs(redis.call('XPENDING', stream, GROUP, '-', '+', '500', name)) do
        if has_time() then
          count_first(job[1], job[1])
        end
      end
    end
  end
end

while after and has_time() do
  after = count_first('(' .. after, '+')
end

local reply = { after or '' }
for client, count in pairs(counts) do
  reply[#reply + 1] = client
  reply[#reply + 1] = count
end
return reply
