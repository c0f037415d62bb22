import { test } from "vitest";
import { EventWindow } from "../../../web/src/runtime/model/event-window";
import { builtInRegistry } from "../../../web/src/runtime/nodes";
import { Bench } from "../../../web/src/testing/bench";
import { Log, text } from "../../../web/src/testing/log";
import { median, report } from "./report";

const ROUNDS = 201;
const TURNS_PER_ROUND = 10;

/** Ten events. */
const turn = (log: Log) => log.turn().user("go").call("c").result("c").step().reply([text("done")]).end();

function loaded(events: number) {
  const [log, assembler] = [new Log(), new Bench(builtInRegistry())];
  while (log.events.length < events) turn(log);
  const window = new EventWindow(assembler);
  window.replace({ records: log.events.map((event) => ({ event })), hasMore: false });
  assembler.flush();
  return { log, assembler, window };
}

/** Microseconds for each event, from the window to its published nodes. */
function appendCost({ log, assembler, window }: ReturnType<typeof loaded>): number {
  const from = log.events.length;
  for (let count = 0; count < TURNS_PER_ROUND; count++) turn(log);
  const events = log.events.slice(from);
  const start = performance.now();
  for (const event of events) {
    window.append(event);
    assembler.clock.runFrame();
  }
  return ((performance.now() - start) * 1000) / events.length;
}

test("append", () => {
  const large = loaded(100_000);
  // The two take turns, so that both meet the same noise.
  const rounds = Array.from({ length: ROUNDS }, () => ({ small: appendCost(loaded(100)), large: appendCost(large) }));
  const [few, many] = [median(rounds.map(({ small }) => small)), median(rounds.map(({ large }) => large))];
  report("An append with 100 and with 100,000 events loaded", `${few.toFixed(1)} µs, ${many.toFixed(1)} µs, ${(many / few).toFixed(2)}×`);
});
