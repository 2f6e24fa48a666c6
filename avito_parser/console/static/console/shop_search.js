const search = document.getElementById("shop-search");

if (search.dataset.events) {
  const events = new EventSource(search.dataset.events);
  events.addEventListener("progress", (event) => {
    const state = JSON.parse(event.data);
    search.querySelector("progress").value = state.done;
    for (const place of search.querySelectorAll("[data-shows]")) place.textContent = state[place.dataset.shows] ?? "";
  });
  events.addEventListener("finished", () => location.reload());
}
