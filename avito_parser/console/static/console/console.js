document.addEventListener("click", (event) => {
  const question = event.target.closest("[data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A second click while the first is on its way would queue a second batch.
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

// Figures that no longer update must not look live.
document.addEventListener("htmx:afterRequest", (event) => event.target.classList.toggle("stale", !event.detail.successful));

// The theme's handler for a chosen file expects the theme's own widget around it, and throws at a plain input.
document.addEventListener("change", (event) => event.target.matches(".console [type=file]") && event.stopPropagation(), true);

// A filter has dozens of fields, and its address should hold only those that are filled.
document.addEventListener("formdata", ({ target, formData }) => {
  if (target.matches("[data-tidy]")) for (const [name, value] of [...formData]) if (!value) formData.delete(name);
}, true);
