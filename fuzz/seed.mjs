// Seeds the fuzzers with the logs of the stored fixtures, and with the protocol's own words.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";

const read = (path) => JSON.parse(readFileSync(path, "utf8"));
const schema = read("proto/schema.json");
for (const target of ["frame", "log"]) mkdirSync(`fuzz/corpus/${target}`, { recursive: true });

const words = new Set(JSON.stringify(schema).match(/"[\w/-]{2,40}"/g));
writeFileSync("fuzz/corpus/words", [...words].map((word) => JSON.stringify(word)).join("\n"));

/** A value with every field that a schema allows. */
function example(shape) {
  if (shape.$ref) return example(schema.$defs[shape.$ref.split("/").pop()]);
  const choice = (shape.oneOf ?? shape.anyOf)?.[0];
  if (choice) return example(choice);
  const fields = Object.entries(shape.properties ?? {}).map(([name, field]) => [name, example(field)]);
  const byType = { string: "a", integer: 1, boolean: true, object: Object.fromEntries(fields), array: shape.items && [example(shape.items)] };
  return shape.const ?? shape.enum?.[0] ?? byType[[shape.type].flat()[0]] ?? null;
}

for (const [name, { key, args }] of Object.entries({ ...schema.calls, ...schema.streams })) {
  const payload = { args: key ? { [key]: example(args) } : example(args) };
  const envelope = name in schema.calls ? { type: "client-request", rpcId: "1", method: name } : { type: "open", streamId: "1", endpoint: name };
  writeFileSync(`fuzz/corpus/frame/${name.replace("/", "-")}`, JSON.stringify({ ...envelope, payload }));
}

const header = { type: "session", version: 4, id: "s", createdAt: 1, isSeeded: false, delegationDepth: 0 };
for (const fixture of readdirSync("tests/fixtures")) {
  for (const [id, { log }] of Object.entries(read(`tests/fixtures/${fixture}/expected.json`).readable)) {
    if (!log) continue;
    const lines = [header, ...log.map(({ event }) => event)].map((line) => JSON.stringify(line));
    for (let end = 6; end < lines.length + 6; end += 6) writeFileSync(`fuzz/corpus/log/${id}-${end}`, lines.slice(0, end).join("\n"));
  }
}
