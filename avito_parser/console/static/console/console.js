document.addEventListener("click", (event) => {
  const question = event.target.closest("[data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A browser drops the first click's answer at a second click, and some answers come only once, such as a new token.
let sending = null;
document.addEventListener("submit", (event) => {
  if (event.target === sending) event.preventDefault();
  else if (event.target.matches(".console [method=post], .console[method=post], #token_form")) sending = event.target;
});
addEventListener("pageshow", () => (sending = null));

// When the login has expired, a live panel gets the login page. Go to it, instead of showing it in the panel.
document.addEventListener("htmx:beforeSwap", (event) => {
  if (new URL(event.detail.xhr.responseURL).pathname.endsWith("/login/")) {
    event.detail.shouldSwap = false;
    location.reload();
  }
});

// A server that hangs is as good as gone.
const ANSWER_WITHIN_MS = 15000;
document.addEventListener("htmx:configRequest", (event) => (event.detail.timeout = ANSWER_WITHIN_MS));

// Figures that no longer update must not look live: they fade, and a notice takes the place of what they claim.
let answeredAt = new Date();
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  const answered = Boolean(detail.successful);
  if (answered) answeredAt = new Date();
  detail.requestConfig.elt.classList.toggle("stale", !answered);
  const notice = document.getElementById("lost-contact");
  if (!notice) return;
  notice.hidden = answered;
  notice.querySelector("time").textContent = answeredAt.toLocaleString(document.documentElement.lang);
});

// The theme's handler for a chosen file expects the theme's own widget around it, and throws at a plain input.
document.addEventListener("change", (event) => event.target.matches(".console [type=file]") && event.stopPropagation(), true);

// A filter has dozens of fields, and its address should hold only those that are filled.
document.addEventListener("formdata", ({ target, formData }) => {
  if (target.matches("[data-tidy]")) for (const [name, value] of [...formData]) if (!value) formData.delete(name);
}, true);

// A menu closes at a click outside it, and at Escape.
function closeMenus(clicked) {
  for (const menu of document.querySelectorAll(".console .menu[open]")) if (!menu.contains(clicked)) menu.open = false;
}
document.addEventListener("click", (event) => closeMenus(event.target));
document.addEventListener("keydown", (event) => event.key === "Escape" && closeMenus(null));
