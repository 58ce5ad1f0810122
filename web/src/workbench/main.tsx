import "maplibre-gl/dist/maplibre-gl.css";
import "../ui/ui.css";
import "../chat/chat.css";
import "./layout.css";
import "./map/map.css";
import "./panels/panels.css";
import "./drawer/drawer.css";
import "./graph/graph.css";
import "./library/library.css";
import "./review/review.css";
import "./workflows/workflows.css";
import { render, type VNode } from "preact";
import type { Session } from "../shared/api.gen";
import { Pending } from "../ui/feedback";
import { useLoad } from "../ui/hooks";
import { RunCorrection } from "../ui/Notes";
import { type Problem, problemOf, request } from "../ui/request";
import { belongTo } from "../ui/storage";
import { App } from "./App";
import { runCorrection } from "./drawer/correction";
import { connect, follow } from "./live";
import { SignIn, type Visit } from "./SignIn";
import { choices, holder } from "./state";

/** The one-time code is in the fragment, which no server or log sees, and leaves the address bar at once. */
async function redeemLink(): Promise<Problem | undefined> {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  history.replaceState(null, "", "/");
  return code ? request("/ui/session", { code }).then(() => undefined, problemOf) : undefined;
}

async function enter(): Promise<Visit> {
  const refusal = await redeemLink();
  const session = await request<Session>("/ui/session");
  belongTo("workbench", session.id);
  if (session.signedIn) {
    holder.value = session;
    choices.value = await request("/ui/choices");
    connect();
  }
  return { ...session, refusal };
}

function Entry(): VNode {
  const session = useLoad(enter, []);
  if (!session.data) {
    return (
      <main class="gate">
        <Pending of={session} />
      </main>
    );
  }
  return session.data.signedIn ? <App person={session.data.person} /> : <SignIn session={session.data} />;
}

// A link pasted into an open tab changes only the fragment.
addEventListener("hashchange", () => location.reload());
follow();
render(
  <RunCorrection.Provider value={runCorrection}>
    <Entry />
  </RunCorrection.Provider>,
  document.body,
);
