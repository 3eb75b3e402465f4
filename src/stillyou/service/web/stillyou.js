// Captures swipes and motion, and sends them to the stillyou service that this file came from.
//
//   <script src="https://…/web/stillyou.js" data-session="ID" data-token="TOKEN"></script>
//
// or `stillyou.start({session, token, onreply, onproblem})`, with `enrollment` in place of
// `session` for a guided enrollment. The window also gets `stillyou:reply` and `stillyou:problem`.
(() => {
  "use strict";

  const MM_PER_PIXEL = 25.4 / 160; // browsers hide the real density; phones aim at this one
  const BACKLOG_S = 60; // older signal has faded by the time it could arrive
  const IDLE_MS = 10_000;
  const TIMEOUT_MS = 10_000;
  const LONGEST_WAIT_MS = 30_000;
  const LISTEN_ONLY = { capture: true, passive: true };
  const COLUMNS = {
    gait: ["t", "x", "y", "z"],
    touch: ["t", "stroke", "x", "y", "pressure", "area"],
  };
  const script = document.currentScript;
  const round = (value, digits) => Number(value.toFixed(digits));

  // Unix seconds: as steady as the event clock, which on its own stops while the phone sleeps.
  let originMs = 0;
  function secondsOf(event) {
    const nowOriginMs = Date.now() - performance.now();
    if (Math.abs(nowOriginMs - originMs) > 1000) originMs = nowOriginMs;
    return round((originMs + event.timeStamp) / 1000, 4);
  }

  // Touch events, because pointer events end in `pointercancel` as soon as the page scrolls.
  function captureSwipes(keep, signal) {
    let stroke = 0;
    let finger;
    function rowOf(event) {
      const touch = event.changedTouches[0];
      const { scale, offsetLeft, offsetTop } = visualViewport;
      const mm = (pixels) => round(pixels * scale * MM_PER_PIXEL, 3);
      const [x, y] = [mm(touch.clientX - offsetLeft), mm(touch.clientY - offsetTop)];
      const area = round(Math.PI * mm(touch.radiusX || 0) * mm(touch.radiusY || 0), 3);
      return [secondsOf(event), stroke, x, y, round(touch.force || 0, 4), area];
    }
    function begin(down) {
      finger?.abort(); // a second finger makes it a pinch, which is no swipe
      if (down.touches.length > 1 || !down.isTrusted) return;
      finger = new AbortController();
      stroke += 1;
      const rows = [rowOf(down)];
      // The rest of a touch goes to its first target, even if that leaves the page meanwhile.
      const on = (type, listener) =>
        down.composedPath()[0].addEventListener(type, listener, {
          ...LISTEN_ONLY,
          signal: finger.signal,
        });
      on("touchmove", (move) => rows.push(rowOf(move)));
      on("touchcancel", () => finger.abort());
      on("touchend", () => {
        finger.abort();
        // Taps are never sent: where they land would give away a PIN.
        const [first, last] = [rows[0], rows.at(-1)];
        if (Math.hypot(last[2] - first[2], last[3] - first[3]) >= 2) keep("touch", rows);
      });
    }
    addEventListener("touchstart", begin, { ...LISTEN_ONLY, signal });
  }

  function captureMotion(keep, signal) {
    function hear(event) {
      const { x, y, z } = event.accelerationIncludingGravity ?? {};
      if (![x, y, z].every(Number.isFinite)) return;
      keep("gait", [[secondsOf(event), round(x, 3), round(y, 3), round(z, 3)]]);
    }
    addEventListener("devicemotion", hear, { signal });
  }

  /** Call inside a tap, as iOS demands. Resolves to what stands in the way, or to null. */
  async function askForMotion() {
    if (!isSecureContext) return "Phones give motion data only to pages that come over HTTPS.";
    if (!window.DeviceMotionEvent) return "This browser gives no motion data.";
    const answer = await DeviceMotionEvent.requestPermission?.().catch(() => "denied");
    if (answer !== "denied") return null;
    return "Access to motion was refused. To be asked again, close the browser and reopen this page.";
  }

  function start({ session, enrollment, token, everyMs = 2000, when, onreply, onproblem }) {
    const path = session ? `sessions/${session}` : `enrollments/${enrollment}`;
    const url = new URL(`../v1/${path}/batches`, script.src);
    const running = new AbortController();
    const { signal } = running;
    let held = {};
    let wanted = ["touch"];
    let sequence = 0;
    let motion;

    function announce(name, listener, detail) {
      dispatchEvent(new CustomEvent(`stillyou:${name}`, { detail }));
      queueMicrotask(() => listener?.(detail)); // what a listener throws must not stop the sending
    }
    const report = (type, detail) => announce("problem", onproblem, { type, detail });

    function keep(kind, rows) {
      if (!wanted.includes(kind)) return;
      const kept = (held[kind] ??= []);
      kept.push(...rows);
      while (kept[0][0] < kept.at(-1)[0] - BACKLOG_S) kept.shift();
    }

    function takeBatch() {
      // Numbers that follow the clock keep rising from one page of a site to the next.
      sequence = Math.max(sequence + 1, Date.now());
      const batch = { sequence };
      for (const [kind, kept] of Object.entries(held)) {
        const rows = kept.filter(([t]) => t > Date.now() / 1000 - BACKLOG_S);
        const columns = COLUMNS[kind].map((name, i) => [name, rows.map((row) => row[i])]);
        batch[kind] = Object.fromEntries(columns);
      }
      held = {};
      return JSON.stringify(batch);
    }

    const post = (body) =>
      fetch(url, {
        method: "POST",
        headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
        body,
        keepalive: body.length < 30_000, // outlives the page, within the browser's quota
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });

    const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

    async function deliver(body) {
      for (let waitMs = 500; !signal.aborted; waitMs = Math.min(2 * waitMs, LONGEST_WAIT_MS)) {
        const response = await post(body).catch(() => null);
        const reply = await response?.json().catch(() => null);
        if (reply && response.ok) return hear(reply);
        if (response?.status === 401) {
          running.abort();
          return report("ended", "This link or session has ended.");
        }
        if (reply && response.status < 500 && response.status !== 429) {
          return report("refused", reply.detail);
        }
        report("offline", "The service cannot be reached. Trying again…");
        await sleep(waitMs * (0.5 + Math.random()));
      }
    }

    function hear(reply) {
      wanted = reply.kinds;
      sequence = Math.max(sequence, reply.sequence);
      if (wanted.includes("gait") && !motion) {
        motion = true;
        captureMotion(keep, signal);
        const ask = () => askForMotion().then((why) => why && report("motion", why));
        if (session) addEventListener("click", ask, { capture: true, once: true, signal });
      }
      if (reply.done) running.abort();
      announce("reply", onreply, reply);
    }

    const holdsSignal = () => Object.keys(held).length > 0;

    async function run() {
      let sentMs = -Infinity;
      while (!signal.aborted) {
        if (when?.() ?? (holdsSignal() || performance.now() - sentMs > IDLE_MS)) {
          sentMs = performance.now();
          await deliver(takeBatch());
        }
        await sleep(everyMs);
      }
    }

    captureSwipes(keep, signal);
    addEventListener("pagehide", () => holdsSignal() && post(takeBatch()).catch(() => {}), {
      signal,
    });
    run();
    return { stop: () => running.abort() };
  }

  window.stillyou = { start, askForMotion };
  if (script.dataset.token) start({ ...script.dataset });
})();
