import assert from "node:assert";
import { test } from "node:test";
import { withBase } from "./links.mjs";

test("adds the base", () => {
  assert.equal(withBase("/users", "/admin"), "/admin/users");
});

test("does not add it twice", () => {
  assert.equal(withBase("/admin/users", "/admin"), "/admin/users");
});
