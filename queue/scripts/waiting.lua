-- Sets jobs aside, and takes waiting jobs back: see waiting.h.
-- KEYS: the stream; its waiting clients; those that no longer wait; those that have large jobs;
-- workers; this worker's wake-up stream.
-- ARGV: the worker; the bytes that it can take; how many clients to list; how many jobs to set aside,
-- and each one's client, ID, and 1 if it is large; then for each client to serve, its name, how many
-- of its jobs to take, and their cost each in microseconds.
-- Returns the jobs that were taken; and the clients to serve next.
local stream, waiting, served, large, workers, own_wake = unpack(KEYS)
local worker, bytes_left, listed = ARGV[1], tonumber(ARGV[2]), ARGV[3]
local FIRST_SET_ASIDE = 5
local first_served = FIRST_SET_ASIDE + 3 * ARGV[4]
local MAX_CLIENTS, PASS_CHARGE_US, MAX_LEAD_US = 4096, 1000, 100000

-- Start-time fair queueing. A client's score is its virtual time: it grows by the CPU time that the
-- client is given. One that begins to wait starts from the lowest, unless it was already ahead.
local virtual_now = tonumber(redis.call('ZRANGE', waiting, '0', '0', 'WITHSCORES')[2] or 0)

local function wake_others()
  local prefix = string.sub(own_wake, 1, -#worker - 1)
  for _, other in ipairs(redis.call('HKEYS', workers)) do
    if other ~= worker then
      redis.call('XADD', prefix .. other, 'NOMKSTREAM', 'MAXLEN', '1', '*', 'wake', '')
    end
  end
end

local function set_aside()
  local ids_of, has_large, clients = {}, {}, {}
  for i = FIRST_SET_ASIDE, first_served - 1, 3 do
    local client = ARGV[i]
    if not ids_of[client] then
      ids_of[client], clients[#clients + 1] = {}, client
    end
    table.insert(ids_of[client], ARGV[i + 1])
    has_large[client] = has_large[client] or ARGV[i + 2] == '1'
  end
  local count = redis.call('ZCARD', waiting)
  if count == 0 then
    wake_others()
  end
  for _, client in ipairs(clients) do
    local ids, is_large = ids_of[client], has_large[client]
    if count >= MAX_CLIENTS and not redis.call('ZSCORE', waiting, client) then
      client = ''
    end
    local start = math.max(virtual_now, tonumber(redis.call('ZSCORE', served, client) or 0))
    count = count + redis.call('ZADD', waiting, 'NX', integer(start), client)
    if is_large then
      redis.call('HSET', large, client, '')
    end
    ids[#ids + 1] = 'JUSTID'
    redis.call('XCLAIM', stream, GROUP, WAITING .. client, '0', unpack(ids))
  end
end

local jobs = {}

-- One by one, since only a claim shows a job's size. That of a cancelled job gives nothing.
local function take(pending)
  local job = redis.call('XCLAIM', stream, GROUP, worker, '0', pending[1],
    'RETRYCOUNT', integer(pending[4]))[1]
  jobs[#jobs + 1] = job
  for _, text in ipairs(job and job[2] or {}) do
    bytes_left = bytes_left - #text
  end
end

-- A turn in which a client takes nothing moves it back too, so that others come to be listed.
local function serve(client, count, cost_us)
  local score = tonumber(redis.call('ZSCORE', waiting, client))
  if not score then
    return
  end
  local queue = redis.call('XPENDING', stream, GROUP, '-', '+', integer(count + 1), WAITING .. client)
  local taken, is_small = 0, not redis.call('HGET', large, client)
  while taken < math.min(count, #queue) and (is_small or bytes_left > 0) do
    taken = taken + 1
    take(queue[taken])
  end
  score = math.min(score, virtual_now + MAX_LEAD_US) + (taken > 0 and taken * (cost_us + 1) or PASS_CHARGE_US)
  redis.call('ZADD', taken < #queue and waiting or served, integer(score), client)
  if taken == #queue then
    redis.call('XGROUP', 'DELCONSUMER', stream, GROUP, WAITING .. client)
    redis.call('HDEL', large, client)
    redis.call('ZREM', waiting, client)
  end
end

if first_served > FIRST_SET_ASIDE then
  set_aside()
end
for i = first_served, #ARGV, 3 do
  serve(ARGV[i], tonumber(ARGV[i + 1]), tonumber(ARGV[i + 2]))
end

local next_clients = redis.call('ZRANGE', waiting, '0', integer(listed - 1))
if #next_clients > 0 then
  redis.call('ZREMRANGEBYSCORE', served, '-inf', integer(virtual_now))
else
  -- The worker will now block, until a job or a new wake-up comes.
  redis.call('DEL', served, own_wake)
  redis.call('XGROUP', 'CREATE', own_wake, GROUP, '0', 'MKSTREAM')
end
return { jobs, next_clients }
