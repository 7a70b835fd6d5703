-- Whether a worker of feature level 1 is alive. Later ones give their level in their description.
local function has_worker_of_level_1(workers)
  local now, records = now_ms(), redis.call('HGETALL', workers)
  for i = 2, #records, 2 do
    if id_ms(records[i]) >= now and not string.find(records[i], '"level":', 1, true)
      and not string.find(records[i], '"state":"stopped"', 1, true) then
      return true
    end
  end
  return false
end
