-- A worker's heartbeat. It renews the leases of the worker's jobs and its record in `workers`, forgets
-- dead workers, and deletes keys that have expired (expiry.lua).
-- KEYS: jobs, bulk, workers, dead, edits. ARGV: the worker's name; its description, or nothing if it
-- is leaving; the lease; the last edit that it applied, or nothing; how many jobs it holds from `jobs`; and the
-- IDs of those, and then of those from `bulk`. Returns the figures of a yard_backlog; and then the
-- places in that list, from 0, of the jobs that have been cancelled or are no longer this worker's; and
-- then the fields of each yard_member.
local workers, dead, edits = KEYS[3], KEYS[4], KEYS[5]
local name, description, lease_ms, applied = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local FIRST_HELD, held_of_jobs = 6, tonumber(ARGV[5])
local MAX_DELETED = 5000
local SILENT_MS = 1500 -- as in registration.h
local MEMBER = '"state":"(%l+)","weight":(%d+),"lease_ms":(%d+),"warmed_for":(%d+)'
local now = now_ms()
local prefix = string.match(workers, '^.*}:')

local lost = {}
for i = FIRST_HELD, #ARGV do
  local stream = KEYS[i < FIRST_HELD + held_of_jobs and 1 or 2]
  -- XCLAIM alone would take a job back from its new owner. It gives nothing for a deleted entry.
  if not (redis.call('XPENDING', stream, GROUP, ARGV[i], ARGV[i], '1', name)[1]
      and redis.call('XCLAIM', stream, GROUP, name, '0', ARGV[i], 'JUSTID')[1]) then
    lost[#lost + 1] = i - FIRST_HELD
  end
end

-- Edits are delivered only to wake a worker, so none needs to stay pending. The group may be gone.
local function drop_pending_edits(worker)
  redis.pcall('XGROUP', 'DELCONSUMER', edits, GROUP, worker)
end
drop_pending_edits(name)

local function forget(worker)
  drop_pending_edits(worker)
  redis.call('DEL', prefix .. 'jobs:wake:' .. worker, prefix .. 'bulk:wake:' .. worker)
  redis.call('DEL', prefix .. 'working_set:' .. worker)
  redis.call('ZREM', prefix .. 'deadlines', prefix .. 'working_set:' .. worker)
  redis.call('HDEL', workers, worker)
end

-- A worker's record is the time until which it counts as alive, a space, and its description.
if description == '' then
  -- A worker that leaves hands its jobs back at once, and its attempt at them does not count.
  for i = 1, 2 do
    for _, job in ipairs(redis.call('XPENDING', KEYS[i], GROUP, '-', '+', '10000', name)) do
      redis.call('XCLAIM', KEYS[i], GROUP, name, '0', job[1], 'IDLE', lease_ms,
        'RETRYCOUNT', integer(math.max(job[4] - 1, 0)), 'JUSTID')
    end
  end
  forget(name)
else
  redis.call('HSET', workers, name, string.format('%.0f %s', now + lease_ms, description))
end
local alive, members, records = {}, {}, redis.call('HGETALL', workers)
for i = 1, #records, 2 do
  if id_ms(records[i + 1]) >= now then
    alive[records[i]] = true
    local state, weight, its_lease_ms, warmed_for = string.match(records[i + 1], MEMBER)
    if state then
      local is_silent = id_ms(records[i + 1]) - its_lease_ms + SILENT_MS < now
      members[#members + 1] = { records[i], is_silent and 'silent' or state, tonumber(weight), tonumber(warmed_for) }
    end
  else
    forget(records[i])
  end
end

delete_expired(prefix .. 'deadlines', now, MAX_DELETED)

local function age_of_first(stream, from)
  local entry = redis.call('XRANGE', stream, from, '+', 'COUNT', '1')[1]
  return entry and now - id_ms(entry[1]) or 0
end

local backlog = {}
for i = 1, 2 do
  for _, consumer in ipairs(redis.call('XINFO', 'CONSUMERS', KEYS[i], GROUP)) do
    -- Deleting a consumer that holds jobs would strand them.
    if consumer[4] == 0 and not alive[consumer[2]] then
      redis.call('XGROUP', 'DELCONSUMER', KEYS[i], GROUP, consumer[2])
    end
  end
  backlog[2 * i - 1], backlog[2 * i] = redis.call('XLEN', KEYS[i]), age_of_first(KEYS[i], '-')
end
backlog[5], backlog[6] = redis.call('XLEN', dead), applied ~= '' and age_of_first(edits, '(' .. applied) or 0
backlog[7], backlog[8] = lost, members
return backlog
