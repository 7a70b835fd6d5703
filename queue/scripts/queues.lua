-- Shared by set_aside.lua and take_waiting.lua: the queues of waiting jobs, as waiting.h has them.
-- KEYS: the stream, and workers. The other keys are named after the stream.
local stream, workers = KEYS[1], KEYS[2]
local ANYONE = ''

-- The homes that have jobs waiting, each scored by when the next of them was handed over.
local homes = stream .. ':homes'
-- The queues that have jobs that are too large for every fetch.
local large = stream .. ':large'

local function queue_of(client, home)
  return WAITING .. client .. (home ~= ANYONE and ' ' .. home or '')
end

-- Start-time fair queueing among the clients of one home. A client's score in `waiting` is its
-- virtual time, which grows by the CPU time that it is given. `served` keeps that after it has left.
local schedules = {}
local function schedule_of(home)
  if not schedules[home] then
    local suffix = home ~= ANYONE and ':' .. home or ''
    local waiting = stream .. ':waiting' .. suffix
    local lowest = redis.call('ZRANGE', waiting, '0', '0', 'WITHSCORES')[2]
    schedules[home] = { waiting = waiting, served = stream .. ':served' .. suffix, now = tonumber(lowest or 0) }
  end
  return schedules[home]
end

local function wake_stream_of(worker)
  return stream .. ':wake:' .. worker
end

local function is_taking_jobs(worker, now)
  local record = redis.call('HGET', workers, worker)
  local state = record and id_ms(record) >= now and string.match(record, '"state":"(%a+)"')
  return state and state ~= 'draining' and state ~= 'stopped'
end
