// The review queue: each button sends one step and gets the next screen, and each key presses a button.
(() => {
  // No one reads a listing faster, so an earlier press was meant for the one before.
  const SEEN_AFTER_MS = 500;
  const LOOK_AGAIN_MS = 3000;
  const review = document.getElementById("review");
  const screen = document.getElementById("review-screen");
  const refused = document.getElementById("review-refused");
  const unanswered = document.getElementById("review-unanswered");
  let timer;

  const showsListing = () => Boolean(screen.querySelector("[data-listing]"));
  const isBusy = () => review.getAttribute("aria-busy") === "true";
  const setBusy = (busy) => review.setAttribute("aria-busy", busy);

  function settle(delay) {
    setBusy(true);
    const form = screen.querySelector("form");
    timer = setTimeout(() => {
      setBusy(false);
      if ("waits" in form.dataset) timer = setTimeout(() => send(form, "look"), LOOK_AGAIN_MS);
    }, delay);
  }

  function bringIntoView() {
    review.scrollIntoView({ block: "start" });
  }

  async function send(form, action) {
    clearTimeout(timer);
    setBusy(true);
    const body = new FormData(form);
    body.set("do", action);
    let failure = null;
    try {
      const response = await fetch(form.action, { method: "POST", body, signal: AbortSignal.timeout(ANSWER_WITHIN_MS) });
      // The login has expired.
      if (response.redirected) return location.reload();
      if (response.ok) screen.innerHTML = await response.text();
      // A gateway's error does not tell what became of the request.
      else failure = response.status > 500 ? unanswered : refused;
    } catch {
      failure = unanswered;
    }
    for (const notice of [refused, unanswered]) notice.hidden = notice !== failure;
    const isStillWaiting = action === "look" && !showsListing();
    if (!isStillWaiting) bringIntoView();
    settle(isStillWaiting ? 0 : SEEN_AFTER_MS);
  }

  screen.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!isBusy()) send(event.target, event.submitter.value);
  });

  document.addEventListener("keydown", (event) => {
    const isTyping = event.target.closest("input, textarea, select, [contenteditable]");
    if (isTyping || event.repeat || event.ctrlKey || event.altKey || event.metaKey) return;
    // The code names the key's place, whatever the layout.
    const control = [...screen.querySelectorAll("[data-key]")].find((each) => each.dataset.key === event.code);
    if (!control) return;
    event.preventDefault();
    control.click();
  });

  if (showsListing()) bringIntoView();
  settle(SEEN_AFTER_MS);
})();
