import { expect, test } from "vitest";
import type { Field } from "../api/generated";
import { encodeRequest } from "../api/json";
import { edited, entriesOf, fitted, jsonOf, leftEmpty, newEntry } from "./entries";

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

test("a starred box that is empty or holds only spaces is missing, unless null is allowed", () => {
  const text = { required: true, blank: { $json: '""' } };
  const fields = [
    field("untouched", text),
    field("spaces", text),
    field("kept", text),
    field("nullable", { kind: "number", required: true, blank: { $json: "null" } }),
  ];
  const entries = entriesOf({ $json: '{"kept":""}' }, fields).map((entry) =>
    entry.name === "spaces" ? edited(entry, { text: "  " }) : entry,
  );
  expect(entries.filter(leftEmpty).map(({ name }) => name)).toEqual(["kept", "untouched", "spaces"]);
  expect(jsonOf(entries).json.$json).toBe('{"kept":"","nullable":null}');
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
