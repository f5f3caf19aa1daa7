// Starts the live page.

import { part } from "../../bn-draw/web/dom.js";
import { subjectOf } from "./findings.js";
import { followFindingsPanel } from "./findings-panel.js";
import { Session } from "./session.js";
import { followStatesPanel } from "./states-panel.js";

/** The milliseconds between looks at the model's file. Polling passes through any proxy. */
const POLL_INTERVAL = 500;

/** @param {Session} session */
async function keepPolling(session) {
  if (!document.hidden) await session.poll();
  setTimeout(() => keepPolling(session), POLL_INTERVAL);
}

/** On a phone, the panel folds away to leave the picture the whole screen. */
function followFold() {
  const fold = part("#fold", HTMLElement);
  fold.onclick = () => {
    const isFolded = part("aside", HTMLElement).classList.toggle("folded");
    fold.ariaExpanded = String(!isFolded);
  };
}

function start() {
  const session = new Session();
  const { viewer, model, address } = session;
  followFindingsPanel(session);
  followStatesPanel(session);
  followFold();
  session.update();
  const [firstFound] = address.findings.map(([key]) =>
    viewer.scene.named(subjectOf(model, key).name),
  );
  const anchor = session.target ?? firstFound;
  viewer.open(anchor);
  keepPolling(session);
}

start();
