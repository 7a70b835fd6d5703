// A game shard: opens a gate, finds a hero's path, and moves a crowd by a flow field.
//
// Usage: node shard.js redis://HOST:PORT    (needs node-redis 4, and a worker on that Redis)
// With Debian's node-redis and another build of Node, set NODE_PATH=/usr/share/nodejs.
'use strict';

const { randomUUID } = require('crypto');
const { commandOptions, createClient } = require('redis');

const PREFIX = 'pathyard:{main}:';
const TIMEOUT_MS = 30000;
// A field's byte is an index into these, or 8 at the goal, 9 for a link and 255 for no way.
const STEPS = [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]];

class Pathyard {
  async connect(url) {
    this.name = `shard-${randomUUID()}`; // new at each start, so no old reply reaches it
    this.lastId = 0;
    this.waiting = new Map();
    this.redis = createClient({ url });
    this.inbox = this.redis.duplicate(); // a blocking pop needs a connection of its own
    await Promise.all([this.redis.connect(), this.inbox.connect()]);
    this.listen().catch((error) => this.waiting.forEach(({ reject }) => reject(error)));
  }

  // Replies come in any order, and each settles the promise that has its id.
  async listen() {
    for (;;) {
      const { element } = await this.inbox.blPop(`${PREFIX}reply:${this.name}`, 0);
      const reply = JSON.parse(element);
      const waiter = this.waiting.get(reply.id);
      if (waiter && reply.status === 'ok') waiter.resolve(reply);
      else if (waiter) waiter.reject(new Error(`${reply.error.message} (${reply.error.code})`));
    }
  }

  ask(body) {
    const id = String(++this.lastId);
    const stream = PREFIX + (body.op.includes('.') ? 'edits' : 'jobs');
    let timer;
    return new Promise((resolve, reject) => {
      this.waiting.set(id, { resolve, reject });
      timer = setTimeout(reject, TIMEOUT_MS, new Error('no reply; is a worker running?'));
      const entry = { client: this.name, id, body: JSON.stringify(body) };
      this.redis.xAdd(stream, '*', entry).catch(reject);
    }).finally(() => {
      clearTimeout(timer);
      this.waiting.delete(id);
    });
  }

  fetchField(key) {
    return this.redis.get(commandOptions({ returnBuffers: true }), key);
  }

  async close() {
    await Promise.all([this.redis.disconnect(), this.inbox.disconnect()]);
  }
}

function follow(bytes, [left, top, width], [x, y]) {
  for (let step; (step = STEPS[bytes[(y - top) * width + x - left]]); ) {
    x += step[0];
    y += step[1];
  }
  return [x, y];
}

async function play(yard) {
  const world = `${yard.name}/keep`;
  const throne = [18, 5];
  await yard.ask({
    op: 'world.create', world, width: 20, height: 11, fill: 1, ttl_ms: 60000,
    changes: [
      { do: 'area', name: 'gate', rect: [10, 5, 1, 1], block: true, gate: true },
      { do: 'paint', rect: [10, 0, 1, 5], terrain: 0 },
      { do: 'paint', rect: [10, 6, 1, 5], terrain: 0 },
    ],
  });
  const route = { op: 'path', world, queries: [{ from: [1, 5], to: throne }] };
  console.log(`gate shut: ${(await yard.ask(route)).results[0].status}`);

  // A job sees every edit that was added before it, so all three are sent at once.
  const [, paths, fields] = await Promise.all([
    yard.ask({ op: 'world.edit', world, changes: [{ do: 'switch', name: 'gate', active: false }] }),
    yard.ask(route),
    yard.ask({ op: 'field', world, queries: [{ to: throne }] }),
  ]);
  console.log(`gate open: ${JSON.stringify(paths.results[0].path)}`);

  const { key, region } = fields.results[0];
  const bytes = await yard.fetchField(key);
  for (const unit of [[0, 0], [3, 10]]) {
    console.log(`unit at ${unit} walks to ${follow(bytes, region, unit)}`);
  }
  await yard.ask({ op: 'world.delete', world });
}

async function main(url) {
  if (!url) throw new Error('usage: node shard.js redis://HOST:PORT');
  const yard = new Pathyard();
  await yard.connect(url);
  await play(yard).finally(() => yard.close());
}

main(process.argv[2]).catch((error) => {
  console.error(error.message);
  process.exit(1);
});
