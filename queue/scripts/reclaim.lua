-- Takes over jobs whose leases have run out. A job that has been taken twice may be what kills
-- its workers, so such suspects are handed out one at a time.
local stream = KEYS[1]
local consumer, lease_ms, room, may_take_suspect = ARGV[1], ARGV[2], tonumber(ARGV[3]), ARGV[4] == '1'
local SCANNED = 1000

local ids, suspect, more_are_waiting = {}, nil, 0
for _, pending in ipairs(redis.call('XPENDING', stream, GROUP, 'IDLE', lease_ms, '-', '+', SCANNED)) do
  if pending[4] < 2 and #ids < room then
    ids[#ids + 1] = pending[1]
  elseif pending[4] >= 2 and may_take_suspect and not suspect then
    suspect = pending
  else
    more_are_waiting = 1
  end
end

local jobs, attempts = {}, 0
if #ids > 0 then
  jobs = redis.call('XCLAIM', stream, GROUP, consumer, 0, unpack(ids))
end
local claimed = suspect and redis.call('XCLAIM', stream, GROUP, consumer, 0, suspect[1])[1]
if claimed then
  jobs[#jobs + 1], attempts = claimed, suspect[4]
end
return { jobs, attempts, more_are_waiting }
