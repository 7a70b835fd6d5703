-- Puts jobs in queues, and wakes the workers that should take them.
-- ARGV: this worker; then for each job its ID, its client, its home or nothing, and 1 if it is large.
local worker = ARGV[1]
local MAX_CLIENTS = 4096

local function wake(sleeper)
  redis.call('XADD', wake_stream_of(sleeper), 'NOMKSTREAM', 'MAXLEN', '1', '*', 'wake', '')
end

local function wake_for(home)
  if home == ANYONE then
    for _, other in ipairs(redis.call('HKEYS', workers)) do
      if other ~= worker then
        wake(other)
      end
    end
    return
  end
  local now = now_ms()
  redis.call('ZADD', homes, 'NX', integer(now), home)
  wake(is_taking_jobs(home, now) and home or worker)
end

-- A client that begins to wait starts from the lowest virtual time, unless it was already ahead.
local function add(group)
  local client, schedule = group.client, schedule_of(group.home)
  local count = redis.call('ZCARD', schedule.waiting)
  if count == 0 then
    wake_for(group.home)
  elseif count >= MAX_CLIENTS and not redis.call('ZSCORE', schedule.waiting, client) then
    client = ''
  end
  local start = math.max(schedule.now, tonumber(redis.call('ZSCORE', schedule.served, client) or 0))
  redis.call('ZADD', schedule.waiting, 'NX', integer(start), client)
  local queue = queue_of(client, group.home)
  if group.has_large then
    redis.call('HSET', large, queue, '')
  end
  group[#group + 1] = 'JUSTID'
  redis.call('XCLAIM', stream, GROUP, queue, '0', unpack(group))
end

local groups, group_of = {}, {}
for i = 2, #ARGV, 4 do
  local queue = queue_of(ARGV[i + 1], ARGV[i + 2])
  if not group_of[queue] then
    group_of[queue] = { client = ARGV[i + 1], home = ARGV[i + 2] }
    groups[#groups + 1] = group_of[queue]
  end
  table.insert(group_of[queue], ARGV[i])
  group_of[queue].has_large = group_of[queue].has_large or ARGV[i + 3] == '1'
end
for _, group in ipairs(groups) do
  add(group)
end
return #groups
