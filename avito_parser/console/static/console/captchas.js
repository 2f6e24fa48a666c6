// Shows the captcha that has waited longest, and sends what the operator does on it to its worker.
const IDLE_MS = 1000;
const FRAME_MS = 150;
const MOVE_MS = 20;
const PATIENCE_MS = 10000;
// The server's limits, from parsing/captcha/relay.py.
const LONGEST_WAIT_MS = 2000;
const NAMED_KEYS = ["Backspace", "Delete", "Enter", "ArrowLeft", "ArrowRight"];

const panel = document.getElementById("captcha");
const picture = panel.querySelector("img");
let captcha = null;
let unsent = [];
let sending = false;
let pressed = false;
let lastEventAt = -Infinity;

function post(url, body) {
  const headers = { "X-CSRFToken": panel.dataset.csrf, "Content-Type": "application/json" };
  const signal = AbortSignal.timeout(PATIENCE_MS);
  return fetch(url, { method: "POST", headers, body: JSON.stringify(body), redirect: "error", signal });
}

async function show({ captcha: next, others }) {
  if (next?.id !== captcha?.id) [unsent, pressed, panel.hidden] = [[], false, true];
  captcha = next;
  if (!captcha) return;
  panel.querySelector("[data-worker]").textContent = captcha.worker;
  panel.querySelector("[data-others]").textContent = others;
  panel.querySelector(".badge").hidden = !others;
  if (picture.getAttribute("src") !== captcha.picture) picture.src = captcha.picture;
  await picture.decode();
  panel.hidden = false;
}

async function watch() {
  try {
    if (!document.hidden) await show(await (await post(panel.dataset.watch)).json());
  } catch {
    // A picture that no longer updates must not look live.
    picture.removeAttribute("src");
    panel.hidden = true;
  }
  setTimeout(watch, captcha ? FRAME_MS : IDLE_MS);
}

// One request at a time, so that events arrive in order.
async function send() {
  if (sending) return;
  sending = true;
  while (captcha && unsent.length) await post(captcha.events, unsent.splice(0, 500)).catch(() => {});
  sending = false;
}

function record(event, details) {
  if (!captcha) return;
  unsent.push({ ...details, wait: Math.min(Math.max(event.timeStamp - lastEventAt, 0), LONGEST_WAIT_MS) });
  lastEventAt = event.timeStamp;
  send();
}

function recordPointer(event, kind) {
  if (!captcha) return;
  const box = picture.getBoundingClientRect();
  const scale = (share, size) => Math.min(Math.max(share * size || 0, 0), size - 1);
  const x = scale((event.clientX - box.left) / box.width, captcha.width);
  const y = scale((event.clientY - box.top) / box.height, captcha.height);
  record(event, { kind, x, y });
}

picture.addEventListener("pointerdown", (event) => {
  if (event.button !== 0 || !event.isPrimary) return;
  event.preventDefault();
  picture.focus({ preventScroll: true });
  picture.setPointerCapture(event.pointerId);
  pressed = true;
  recordPointer(event, "down");
});

picture.addEventListener("pointermove", (event) => {
  if (event.isPrimary && event.timeStamp - lastEventAt >= MOVE_MS) recordPointer(event, "move");
});

for (const type of ["pointerup", "pointercancel"]) {
  picture.addEventListener(type, (event) => {
    if (!pressed || !event.isPrimary) return;
    pressed = false;
    recordPointer(event, "up");
  });
}

picture.addEventListener("keydown", (event) => {
  const typed = [...event.key].length === 1 || NAMED_KEYS.includes(event.key);
  if (!typed || event.metaKey || (event.ctrlKey && !event.getModifierState("AltGraph"))) return;
  event.preventDefault();
  // The theme has keyboard shortcuts of its own.
  event.stopPropagation();
  record(event, { kind: "key", key: event.key });
});

panel.querySelector("button").addEventListener("click", () => captcha && post(captcha.skip));

watch();
