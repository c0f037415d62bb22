import { use } from "../../browser/support/script";
import type { Person, Session } from "./person";
import { until } from "./programs";

const MOST_TURNS = 1000;
export const TURNS_PER_SESSION = 4;

/** People who add a line to the file `tally` in each turn. They keep starting sessions, as only those go to a new node. */
export class Load {
  readonly sessions: Session[] = [];
  turns = 0;
  private stopped = false;
  private readonly working: Promise<unknown>;

  constructor(people: Person[]) {
    this.working = Promise.all(people.map((person) => this.work(person))).finally(() => (this.stopped = true));
  }

  /** Fails as soon as a call or a turn does. */
  async during<T>(change: Promise<T>): Promise<T> {
    return Promise.race([change, this.working.then(() => Promise.reject(new Error("the load ran out")))]);
  }

  async more(turns: number): Promise<void> {
    const goal = this.turns + turns;
    await this.during(until(`${turns} more turns`, () => this.turns >= goal));
  }

  async stop(): Promise<void> {
    this.stopped = true;
    await this.working;
  }

  private async work(person: Person): Promise<void> {
    while (!this.stopped && this.turns < MOST_TURNS) {
      const session = await person.create();
      this.sessions.push(session);
      for (let turn = 0; turn < TURNS_PER_SESSION; turn++, this.turns++) {
        await session.play([{ words: 10, perSecond: 20 }, use("bash", { command: `echo ${turn} >>tally; wc -l <tally` })], [{ words: 10, perSecond: 20 }]);
      }
    }
  }
}
