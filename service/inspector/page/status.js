// The panel of queues, throughput, workers and the busiest clients.

const TREND_LENGTH = 60;
const CLIENTS_SHOWN = 3;
const RATE_WINDOW = 3; // readings; workers report about once a second

export const element = (id) => document.getElementById(id);

// Text is only ever set as text, so a name cannot become markup.
export function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export class StatusPanel {
  constructor() {
    this.readings = [];
    this.rates = [];
  }

  show({ jobs, bulk, workers, clients = [] }) {
    element("queued").textContent = jobs.length.toLocaleString();
    element("bulk").textContent = bulk.length.toLocaleString();
    element("workers").replaceChildren(...workers.map((worker) => {
      const facts = `${worker.state} · ${worker.threads} threads · ${worker.jobs_in_hand} in hand · ${Math.floor(worker.cache_bytes / 2 ** 20)} MiB`;
      return make("li", {}, worker.name, make("small", {}, facts));
    }));
    element("clients-title").hidden = clients.length === 0;
    element("clients").replaceChildren(...clients.slice(0, CLIENTS_SHOWN).map((client) => {
      const facts = `${(client.cpu_ms / 1000).toFixed(1)} s CPU · ${client.queued.toLocaleString()} queued · ${Math.ceil(client.unread_bytes / 1024).toLocaleString()} KiB unread`;
      return make("li", {}, client.client, make("small", {}, facts));
    }));
    const now = { time: performance.now(), done: new Map(workers.map((worker) => [worker.name, worker.jobs_done ?? 0])) };
    const [before] = this.readings;
    this.readings = [...this.readings, now].slice(-RATE_WINDOW);
    if (!before) return;
    const done = [...now.done].reduce((sum, [name, count]) => sum + count - (before.done.get(name) ?? count), 0);
    this.rates = [...this.rates, (1000 * done) / (now.time - before.time)].slice(-TREND_LENGTH);
    element("rate").textContent = Math.round(this.rates.at(-1)).toLocaleString();
    this.drawTrend();
  }

  drawTrend() {
    const { width, height } = element("trend");
    const pen = element("trend").getContext("2d");
    const highest = Math.max(10, ...this.rates);
    const pitch = width / TREND_LENGTH;
    pen.clearRect(0, 0, width, height);
    pen.fillStyle = "#4cc2ff";
    this.rates.forEach((rate, i) => {
      pen.fillRect(width - (this.rates.length - i) * pitch, height, pitch - 2, -2 - ((height - 2) * rate) / highest);
    });
  }
}
