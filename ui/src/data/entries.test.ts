import { expect, test } from "vitest";
import type { Field } from "../api/generated";
import { encodeRequest } from "../api/json";
import {
  type Entry,
  edited,
  entriesOf,
  fitted,
  inheriting,
  leftEmpty,
  newEntry,
  jsonOf as read,
} from "./entries";

const READINGS = { "20.10": ["20.10"], "7": ["7"], "1,250": ["1250", "1.250"], "4200,50": ["4200.50"] };
const jsonOf = (entries: Entry[]) => read(entries, new Map(Object.entries(READINGS)));

const field = (name: string, more: Partial<Field>): Field => ({
  name,
  title: null,
  description: null,
  kind: "text",
  required: false,
  options: [],
  blank: null,
  ...more,
});

test("editing one field leaves the others, their order and their digits as they were", () => {
  const data = '{"id":9007199254740993,"2":100.50,"1":null,"note":"a","deep":{"n":1.0}}';
  const entries = entriesOf({ $json: data }, [field("optional", { blank: { $json: '""' } })]);
  const changed = entries.map((entry) => (entry.name === "note" ? edited(entry, { text: 'b"' }) : entry));
  expect(jsonOf(changed).json.$json).toBe(data.replace('"a"', '"b\\""'));
});

test("an edited number stays a number, and edited text stays text", () => {
  const entries = entriesOf({ $json: '{"n":1,"code":"00417"}' }, [field("n", {})]);
  const changed = entries.map((entry) => edited(entry, { text: "20.10" }));
  expect(jsonOf(changed).json.$json).toBe('{"n":20.10,"code":"20.10"}');
});

test("a box that is not what its type asks for is pointed out", () => {
  const entries = [
    edited(newEntry(), { name: "Amount", kind: "number", text: "1,250" }),
    edited(newEntry(), { name: "List", kind: "json", text: '1,"x":2' }),
    edited(newEntry(), { name: "", text: "lost" }),
  ];
  expect([...jsonOf(entries).problems.keys()]).toEqual(entries.map((entry) => entry.key));
});

test("a box must be filled only if its field has no blank value, and otherwise sends that", () => {
  const fields = [
    field("untouched", { required: true }),
    field("spaces", { required: true }),
    field("text", { required: true, blank: { $json: '""' } }),
    field("nullable", { kind: "number", required: true, blank: { $json: "null" } }),
    field("optional", { kind: "number" }),
  ];
  const entries = entriesOf({ $json: '{"optional":1}' }, fields).map((entry) =>
    ["spaces", "optional"].includes(entry.name) ? edited(entry, { text: "  " }) : entry,
  );
  expect(entries.filter(leftEmpty).map(({ name }) => name)).toEqual(["untouched", "spaces"]);
  expect(jsonOf(entries).json.$json).toBe('{"text":"","nullable":null}');
});

test("a chosen reading outlasts a draft, but not another key", () => {
  const typed = edited(newEntry(), { name: "n", kind: "number", text: "1,250" });
  const chosen = JSON.parse(JSON.stringify(edited(typed, { number: "1.250" })));
  expect(jsonOf([chosen]).json.$json).toBe('{"n":1.25}');
  expect(jsonOf([edited(chosen, { text: "7" })]).json.$json).toBe('{"n":7}');
});

test("an inherited kind makes numbers of what it can, and refuses nothing", () => {
  const inherited = ["a", "b", "c", "unused"].map((name) => field(name, { kind: "number", title: "Sum" }));
  const own = inheriting(entriesOf({ $json: '{"a":"x","b":"x","c":"1,250"}' }, []), inherited);
  const typed: Record<string, string> = { a: "4200,50", b: "n/a" };
  const entries = own.map((it) => (typed[it.name] ? edited(it, { text: typed[it.name] }) : it));
  expect(entries.map(({ title }) => title)).toEqual(["Sum", "Sum", "Sum"]);
  expect(jsonOf(entries).json.$json).toBe('{"a":4200.50,"b":"n/a","c":"1,250"}');
});

test("a draft follows a changed schema and keeps what was typed", () => {
  const draft = entriesOf(null, [field("typed", {}), field("unused", {}), field("count", {})]).map((entry) =>
    entry.name === "unused" ? entry : edited(entry, { text: "7" }),
  );
  const fields = [field("count", { kind: "integer" }), field("new", {})];
  const entries = fitted(JSON.parse(JSON.stringify(draft)), fields);
  expect(entries.map(({ name }) => name)).toEqual(["typed", "count", "new"]);
  expect(jsonOf(entries).json.$json).toBe('{"typed":"7","count":7}');
});

test("a request carries users' JSON as it is written", () => {
  const request = { data: { $json: '{"id":9007199254740993}' }, ids: [1], left: undefined, deadline: null };
  expect(encodeRequest(request)).toBe('{"data":{"id":9007199254740993},"ids":[1],"deadline":null}');
});
