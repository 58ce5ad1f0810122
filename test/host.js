// A host for MCP Apps, which app.test.js bundles and runs in Chromium. window.callTool reaches the server.
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

// What the specification has a host enforce when an app declares no domains.
const policy =
  "default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; media-src 'self' data:; connect-src 'none'";

window.host = async (html, args, result) => {
  const frame = Object.assign(document.createElement("iframe"), { sandbox: "allow-scripts", width: 760, height: 200 });
  document.body.append(frame);
  const bridge = new AppBridge(null, { name: "test host", version: "1" }, { serverTools: {} });
  bridge.oncalltool = (params) => window.callTool(params);
  bridge.onsizechange = ({ height }) => Object.assign(frame, { height });
  bridge.oninitialized = async () => {
    await bridge.sendToolInput({ arguments: args });
    await bridge.sendToolResult(result);
  };
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html.replace("<html>", `<html><meta http-equiv="Content-Security-Policy" content="${policy}">`);
};
