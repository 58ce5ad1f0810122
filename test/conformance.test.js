import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { demo, serve } from "./alidade.js";

// The suite's other scenarios call tools, resources and prompts that only its own sample server has.
const scenarios = [
  "server-initialize",
  "ping",
  "logging-set-level",
  "tools-list",
  "server-sse-multiple-streams",
  "dns-rebinding-protection",
];
const suite = fileURLToPath(new URL("node_modules/.bin/conformance", import.meta.url));
const root = demo();
const url = await serve(root);

for (const scenario of scenarios) {
  test(`conformance: ${scenario}`, () => {
    const { status, stdout, stderr } = spawnSync(suite, ["server", "--url", url.href, "--scenario", scenario], {
      cwd: root,
      encoding: "utf8",
    });
    assert.equal(status, 0, stdout + stderr);
    assert.match(stdout, /Passed: ([1-9]\d*)\/\1, 0 failed/);
  });
}
