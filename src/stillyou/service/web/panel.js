// The live view of one session: its state and reason, trust over time, each signal's evidence.
import { element } from "./page.js";

const SPAN_S = 120;
const FULL_EVIDENCE = 6;
const SIGNALS = { touch: "Swipes", gait: "Walk", ecg: "Heartbeat" };
const RETRY_MS = 2000;

// `EventSource` cannot send a header, and a token in the address would end up in logs.
async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read; !(read = await reader.read()).done; ) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop();
    for (const line of lines) if (line.startsWith("data: ")) yield JSON.parse(line.slice(6));
  }
}

function drawTrust(canvas, history) {
  const { clientWidth: width, clientHeight: height } = canvas;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  const color = (name) => getComputedStyle(canvas).getPropertyValue(`--${name}`);
  const spanS = Math.max(history.at(-1).s - history[0].s, 20);
  const x = (point) => ((point.s - history[0].s) / spanS) * (width - 4) + 2;
  const y = (trust) => (1 - trust) * (height - 8) + 4;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.fillStyle = color("line");
  pen.fillRect(0, y(0.5), width, 1);
  Object.assign(pen, { lineWidth: 3, lineCap: "round" });
  history.forEach((point, i) => {
    const before = history[i - 1] ?? point;
    pen.strokeStyle = color(point.state);
    pen.beginPath();
    pen.moveTo(x(before), y(before.trust));
    pen.lineTo(x(point), y(point.trust));
    pen.stroke();
  });
}

function evidenceRow([kind, share]) {
  const bar = element("i", { className: share < 0 ? "against" : "for" });
  bar.style.width = `${50 * Math.min(Math.abs(share) / FULL_EVIDENCE, 1)}%`;
  const amount = `${share < 0 ? "−" : "+"}${Math.abs(share).toFixed(1)}`;
  const track = element("span", { className: "track" }, bar);
  return element("li", {}, SIGNALS[kind] ?? kind, track, element("span", {}, amount));
}

/** Fills `panel` and keeps it current until the session ends. */
export async function showLive(panel, { session, token, onstate }) {
  const [person, state] = [element("h1"), element("strong", { className: "state", role: "status" })];
  const [reason, caption] = [element("p", { className: "reason" }), element("figcaption")];
  const chart = element("canvas", { role: "img", ariaLabel: "Trust over time" });
  const evidence = element("ul", { ariaLabel: "Evidence for the owner from each signal" });
  panel.replaceChildren(
    element("div", { className: "headline" }, person, state),
    reason,
    element("figure", {}, chart, caption),
    evidence,
  );
  let history = [];

  function showState(name, why) {
    if (panel.dataset.state !== name) onstate?.(name);
    panel.dataset.state = state.textContent = name;
    reason.textContent = why;
  }

  function show(status) {
    const s = Date.now() / 1000;
    history = [...history.filter((point) => point.s > s - SPAN_S), { s, ...status }];
    person.textContent = status.person;
    showState(status.state, status.reason);
    const shownS = Math.round(s - history[0].s);
    caption.textContent = `Trust ${Math.round(100 * status.trust)}% · the last ${shownS} s`;
    evidence.replaceChildren(...Object.entries(status.evidence).map(evidenceRow));
    drawTrust(chart, history);
  }

  for (;;) {
    try {
      const response = await fetch(`../v1/sessions/${session}/events?evidence=true`, {
        headers: { Authorization: `Bearer ${token}` },
      });
      if ([401, 404].includes(response.status)) return showState("ended", "The session has ended.");
      for await (const status of eventsOf(response)) if (status.state) show(status);
    } catch {
      // The connection broke, which is handled like its end.
    }
    showState("offline", "The service cannot be reached. Trying again…");
    await new Promise((wake) => setTimeout(wake, RETRY_MS));
  }
}
