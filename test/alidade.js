// Starts the built binary for a test.
import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { fileURLToPath } from "node:url";

export const binary = fileURLToPath(new URL("../bin/alidade", import.meta.url));

/** A new copy of the demo, removed when the file's tests end. */
export function demo() {
  const root = mkdtempSync(join(tmpdir(), "alidade-"));
  after(() => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
  execFileSync(binary, ["demo", root]);
  return root;
}

/** Serves a folder on a free loopback port, and gives the MCP endpoint. */
export async function serve(root, env = {}) {
  const server = spawn(binary, ["serve", "--root", root, "--listen", "127.0.0.1:0"], {
    env: { ...process.env, ...env },
    stdio: ["ignore", "ignore", "pipe"],
  });
  after(() => server.kill());
  for await (const line of createInterface({ input: server.stderr })) {
    const url = line.match(/http:\S+\/mcp/);
    if (url) return new URL(url[0]);
  }
  throw new Error("the server ended without listening");
}
