-- Workers read the count with every fetch, and the records when it has risen.
local function store_loss(state, losses, key, record)
  redis.call('HSET', losses, key, record)
  local count = tonumber(redis.call('HGET', state, 'losses') or '0')
  redis.call('HSET', state, 'losses', string.format('%.0f', count + 1))
end

