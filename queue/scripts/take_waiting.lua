-- Takes waiting jobs, and lists the queues that this worker should serve next.
-- ARGV: the worker; the bytes that it can take; how many jobs of any client it has room for; how many
-- queues to list; then for each queue to serve, its client, its home, how many jobs to take, and
-- their cost each in microseconds.
-- Returns the jobs from queues for anyone; those from a home's; how many of those were another's;
-- each listed queue's client and home; and 1 if other homes have jobs waiting.
local worker, bytes_left, room, max_listed = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
local FIRST_TURN = 5
local PASS_CHARGE_US, GUESSED_COST_US, MAX_LEAD_US = 1000, 1000, 100000
local OVERDUE_MS, MAX_HOMES_SEEN = 100, '16'
local now = now_ms()
local unplaced, placed, helped = {}, {}, 0

-- One by one, since only a claim shows a job's size. That of a cancelled job gives nothing.
local function take(pending, jobs)
  local job = redis.call('XCLAIM', stream, GROUP, worker, '0', pending[1],
    'RETRYCOUNT', integer(pending[4]))[1]
  jobs[#jobs + 1] = job
  for _, text in ipairs(job and job[2] or {}) do
    bytes_left = bytes_left - #text
  end
end

-- A turn in which a client takes nothing moves it back too, so that others come to be listed.
local function serve(client, home, count, cost_us)
  local schedule, queue = schedule_of(home), queue_of(client, home)
  local score = tonumber(redis.call('ZSCORE', schedule.waiting, client))
  if not score then
    return 0
  end
  local pending = redis.call('XPENDING', stream, GROUP, '-', '+', integer(count + 1), queue)
  local taken, is_small = 0, not redis.call('HGET', large, queue)
  while taken < math.min(count, #pending) and (is_small or bytes_left > 0) do
    taken = taken + 1
    take(pending[taken], home == ANYONE and unplaced or placed)
  end
  helped = helped + (home ~= ANYONE and home ~= worker and taken or 0)

  local next_job = pending[taken + 1]
  score = math.min(score, schedule.now + MAX_LEAD_US) + (taken > 0 and taken * (cost_us + 1) or PASS_CHARGE_US)
  redis.call('ZADD', next_job and schedule.waiting or schedule.served, integer(score), client)
  if not next_job then
    redis.call('XGROUP', 'DELCONSUMER', stream, GROUP, queue)
    redis.call('HDEL', large, queue)
    redis.call('ZREM', schedule.waiting, client)
  end
  if home ~= ANYONE and taken > 0 then
    schedule.longest_wait = math.max(schedule.longest_wait or 0, next_job and next_job[3] or 0)
    redis.call('ZADD', homes, integer(now - schedule.longest_wait), home)
  end
  return taken
end

local function clients_of(home)
  return redis.call('ZRANGE', schedule_of(home).waiting, '0', integer(max_listed - 1))
end

-- Forgets what no longer matters of a home that has been served.
local function tidy(home, schedule)
  if redis.call('EXISTS', schedule.waiting) == 1 then
    redis.call('ZREMRANGEBYSCORE', schedule.served, '-inf', integer(schedule.now))
  else
    redis.call('DEL', schedule.served)
    redis.call('ZREM', homes, home)
  end
end

-- A worker serves a home that has gone. If it is idle, it also helps one that is overdue.
local function home_to_help(is_idle)
  local oldest, others_wait = redis.call('ZRANGE', homes, '0', MAX_HOMES_SEEN, 'WITHSCORES'), 0
  for i = 1, #oldest, 2 do
    if oldest[i] ~= worker then
      others_wait = 1
      if (is_idle and now - oldest[i + 1] >= OVERDUE_MS) or not is_taking_jobs(oldest[i], now) then
        return oldest[i], 1
      end
    end
  end
  return nil, others_wait
end

for i = FIRST_TURN, #ARGV, 4 do
  room = room - serve(ARGV[i], ARGV[i + 1], tonumber(ARGV[i + 2]), tonumber(ARGV[i + 3]))
end
if #ARGV < FIRST_TURN then
  -- It has just been woken, and this spares it a round trip.
  local clients = clients_of(worker)
  for i, client in ipairs(clients) do
    if room > 0 then
      room = room - serve(client, worker, math.ceil(room / (#clients - i + 1)), GUESSED_COST_US)
    end
  end
end

local sources = { worker, ANYONE }
local lists = { clients_of(worker), clients_of(ANYONE) }
local other, others_wait = home_to_help(room > 0 and #lists[1] + #lists[2] == 0)
if other then
  sources[3], lists[3] = other, clients_of(other)
end
for home, schedule in pairs(schedules) do
  tidy(home, schedule)
end

local listed = {}
for rank = 1, math.max(#lists[1], #lists[2], other and #lists[3] or 0) do
  for i, list in ipairs(lists) do
    if list[rank] and #listed < 2 * max_listed then
      listed[#listed + 1], listed[#listed + 2] = list[rank], sources[i]
    end
  end
end
if #listed == 0 then
  -- The worker will now block, until a job or a new wake-up comes.
  redis.call('DEL', wake_stream_of(worker))
  redis.call('XGROUP', 'CREATE', wake_stream_of(worker), GROUP, '0', 'MKSTREAM')
end
return { unplaced, placed, helped, listed, others_wait }
