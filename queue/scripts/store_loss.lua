-- Shared by losses.lua and preload.lua: stores a record of loss, and counts it in `state`. Workers read
-- the count with every fetch, and the records only when it has risen.
local function store_loss(state, losses, key, record)
  redis.call('HSET', losses, key, record)
  local count = tonumber(redis.call('HGET', state, 'losses') or '0')
  redis.call('HSET', state, 'losses', string.format('%.0f', count + 1))
end

