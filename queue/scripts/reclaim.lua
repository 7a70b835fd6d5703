-- Takes over jobs whose leases have run out. A job that two workers have died holding may be what
-- killed them, so such suspects are handed out one at a time. A job's delivery count in Redis is
-- kept at one more than the deaths that it has seen.
-- Returns the jobs, with any suspect last; that suspect's deaths, or 0; and 1 if more are waiting.
local stream, workers = KEYS[1], KEYS[2]
local consumer, lease_ms, room, may_take_suspect = ARGV[1], ARGV[2], tonumber(ARGV[3]), ARGV[4] == '1'
local SCANNED = '1000'

-- A holder that is alive dropped the job when Redis restarted, which is not the job's fault. A dead
-- one's record can outlast the job's lease by a heartbeat, so it must have half a lease left.
local function deaths_of(pending)
  local holder, deliveries = pending[2], pending[4]
  local record = redis.call('HGET', workers, holder)
  local is_alive = holder == consumer or (record and id_ms(record) >= now_ms() + lease_ms / 2)
  return is_alive and deliveries - 1 or deliveries
end

local function claim(id, deaths)
  return redis.call('XCLAIM', stream, GROUP, consumer, '0', id,
    'RETRYCOUNT', string.format('%.0f', deaths + 1))[1]
end

-- Jobs that were set aside have no lease, and there may be millions.
local lapsed = {}
for _, holder in ipairs(redis.call('XINFO', 'CONSUMERS', stream, GROUP)) do
  if holder[4] > 0 and string.sub(holder[2], 1, #WAITING) ~= WAITING then
    for _, pending in ipairs(redis.call('XPENDING', stream, GROUP, 'IDLE', lease_ms, '-', '+', SCANNED, holder[2])) do
      lapsed[#lapsed + 1] = pending
    end
  end
end

local jobs, suspect, suspect_deaths, more_are_waiting = {}, nil, 0, 0
for _, pending in ipairs(lapsed) do
  local deaths = deaths_of(pending)
  if deaths < 2 and #jobs < room then
    jobs[#jobs + 1] = claim(pending[1], deaths)
  elseif deaths >= 2 and may_take_suspect and not suspect then
    suspect = claim(pending[1], deaths)
    suspect_deaths = suspect and deaths or 0
  else
    more_are_waiting = 1
  end
end
jobs[#jobs + 1] = suspect
return { jobs, suspect_deaths, more_are_waiting }
