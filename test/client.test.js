import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { binary, demo, serve } from "./alidade.js";

const token = "0123456789abcdef0123456789abcdef";
const root = demo();
const url = await serve(demo(), { ALIDADE_TOKEN: token });
const endless = "SELECT sum(hash(i)) FROM range(1000000000000) t(i)";

const transports = {
  stdio: () => new StdioClientTransport({ command: binary, args: ["mcp", "--root", root] }),
  http: () => new StreamableHTTPClientTransport(url, { requestInit: { headers: { Authorization: `Bearer ${token}` } } }),
};

// Listing the tools makes the client validate every later result against its output schema.
async function connect(t, transport) {
  const client = new Client({ name: "typescript", version: "1" });
  await client.connect(transport);
  t.after(() => client.close());
  const { tools } = await client.listTools();
  const call = (name, args, options) => client.callTool({ name, arguments: args }, undefined, options);
  return { client, tools, call };
}

for (const [name, transport] of Object.entries(transports)) {
  describe(`over ${name}`, () => {
    test("a question is answered, saved and traced", async (t) => {
      const { client, tools, call } = await connect(t, transport());
      assert.match(client.getInstructions(), /metres/i);
      assert.equal(
        tools.some((tool) => tool.name === "use_project"),
        name === "stdio",
      );
      const { structuredContent: schools } = await call("describe_data", { dataset: "schools" });
      const sql = "SELECT t.name, count(*) AS n FROM townships t JOIN schools s ON ST_Contains(t.geom, s.geom) GROUP BY 1";
      const { structuredContent: counts } = await call("run_sql", { sql, save_as: "counts", reason: "for the plan" });
      assert.equal(
        counts.rows.reduce((sum, row) => sum + row[1], 0),
        schools.rows,
      );
      const { content } = await call("lineage", { dataset: "counts" });
      for (const word of ["schools.csv", "for the plan", "mcp:typescript"]) assert.ok(content[0].text.includes(word), word);
    });

    test("an error fits the output schema", async (t) => {
      const { call } = await connect(t, transport());
      const { isError, structuredContent } = await call("run_sql", { sql: "FROM twonships" });
      assert.ok(isError);
      assert.equal(structuredContent.error.code, "not_found");
      assert.match(JSON.stringify(structuredContent.error), /townships/);
    });

    test("progress arrives, and cancelling the request stops the job", async (t) => {
      const { call } = await connect(t, transport());
      const cancel = new AbortController();
      const onprogress = ({ progress }) => progress > 1 && cancel.abort("enough");
      await assert.rejects(call("run_sql", { sql: endless }, { onprogress, signal: cancel.signal }), /enough/);
      const { structuredContent: list } = await call("get_job", {});
      const { structuredContent: job } = await call("get_job", { job_id: list.jobs[0].job_id, wait_seconds: 20 });
      assert.equal(job.state, "cancelled");
    });
  });
}

test("HTTP refuses a client without the token", async (t) => {
  await assert.rejects(connect(t, new StreamableHTTPClientTransport(url)), /bearer token/);
});
